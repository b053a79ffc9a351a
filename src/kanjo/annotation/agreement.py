"""How far annotators agree (Hanafusa et al., section 3.4 and Table 3)."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Any

from kanjo.datasets_scripts.records import Record
from kanjo.evaluation.bootstrap import defined
from kanjo.evaluation.kappa import quadratic_weighted_kappa
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import Scales

from .consensus import marks_by_span
from .store import AnnotatedPost

FIGURES = ("jaccard", "emotion_qwk", "polarity_qwk")


@dataclass
class _Pair:
    """What two annotators made of the posts that both answered. `levels` are both's, by target."""

    posts: int = 0
    spans: int = 0
    shared_spans: int = 0
    levels: dict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, first: Sequence[Record], second: Sequence[Record], scales: Scales) -> float:
        """Returns the post's disagreement: 1 a span that only one marked, and up to 1 for a shared span's labels."""
        self.posts += 1
        disagreement = 0.0
        for marks in marks_by_span({"first": first, "second": second}).values():
            self.spans += 1
            if len(marks) == 1:
                disagreement += 1
                continue
            self.shared_spans += 1
            one, other = (aspect["labels"] for aspect in marks.values())
            gaps = [0.0]
            for target, (low, high) in scales.items():
                if target in one and target in other:
                    self.levels[target].append((one[target], other[target]))
                    gaps.append(abs(one[target] - other[target]) / (high - low))
            disagreement += max(gaps)
        return disagreement

    def _kappa(self, targets: Sequence[str]) -> float | None:
        levels = [pair for target in targets for pair in self.levels.get(target, ())]
        return defined(quadratic_weighted_kappa(*zip(*levels, strict=True))) if levels else None

    def figures(self) -> dict[str, Any]:
        return {
            "posts": self.posts,
            "spans": self.spans,
            "shared_spans": self.shared_spans,
            "jaccard": defined(self.shared_spans / self.spans) if self.spans else None,
            "emotion_qwk": self._kappa([target for target in self.levels if target != "polarity"]),
            "polarity_qwk": self._kappa(["polarity"]),
            "qwk_by_target": {target: self._kappa([target]) for target in self.levels},
        }


def _average(pairs: Sequence[Mapping[str, Any]], name: str) -> float | None:
    values = [pair[name] for pair in pairs if pair[name] is not None]
    return defined(fmean(values)) if values else None


def measure_agreement(posts: Sequence[AnnotatedPost], scales: Scales, worst: int) -> dict[str, Any]:
    pairs: dict[tuple[str, str], _Pair] = defaultdict(_Pair)
    disputed: list[dict[str, Any]] = []
    for record, annotations in posts:
        gaps = [
            pairs[first, second].add(annotations[first], annotations[second], scales)
            for first, second in combinations(sorted(annotations), 2)
        ]
        if any(gaps):
            shown: dict[str, Any] = {key: record[key] for key in ("id", "text") if key in record}
            disputed.append({**shown, "disagreement": defined(fmean(gaps)), "annotations": annotations})
    if not pairs:
        names = ", ".join(sorted({name for post in posts for name in post.annotations})) or "nobody"
        raise InputError(f"no post was answered by two annotators (found: {names})")
    rows = [{"annotators": list(names), **pairs[names].figures()} for names in sorted(pairs)]
    compared = [a for _, each in posts if len(each) > 1 for aspects in each.values() for a in aspects]
    return {
        "pairs": rows,
        "average": {name: _average(rows, name) for name in FIGURES},
        "accepted_suggestions": sum(aspect.get("source") == "accepted" for aspect in compared),
        "disagreements": heapq.nlargest(worst, disputed, key=lambda post: post["disagreement"]),
    }
