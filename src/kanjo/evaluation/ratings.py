"""A model's estimates set beside the labels, head by head."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.targets import ASPECTS, Head


@dataclass
class Ratings:
    """One entry a label. `posts` holds the index of the record that each came from."""

    posts: NDArray[np.int64]
    truth: NDArray[np.int64]
    levels: NDArray[np.int64]
    scores: NDArray[np.float64]
    probabilities: NDArray[np.float64]

    def only(self, keep: NDArray[np.bool_]) -> "Ratings":
        return Ratings(**{name: values[keep] for name, values in vars(self).items()})


@dataclass
class Predictions:
    """`found` holds, by record index, the aspects that the model found itself."""

    records: Sequence[Record]
    ratings: dict[Head, Ratings]
    found: dict[int, list[Record]] = field(default_factory=dict)
    personalized: int = 0

    def by_group(self) -> dict[str, dict[Head, Ratings]]:
        groups: dict[str, dict[Head, Ratings]] = {}
        for head, ratings in self.ratings.items():
            groups.setdefault(head.group, {})[head] = ratings
        return groups


def to_ratings(rows: Iterable[Sequence[float]]) -> Ratings:
    """A row is a post's index, the label, the level, the score, and then any probabilities."""
    table = np.array(list(rows) or np.empty((0, 4)), dtype=float)
    posts, truth, levels = table[:, :3].astype(np.int64).T
    return Ratings(posts, truth, levels, table[:, 3], table[:, 4:])


def _pair_up(head: Head, records: Sequence[Record], results: Sequence[Mapping[str, Any]]) -> Ratings:
    rows = []
    for index, (record, result) in enumerate(zip(records, results, strict=True)):
        if head.group == ASPECTS:
            pairs = zip(record.get(ASPECTS, ()), result.get(ASPECTS, ()), strict=False)
            sets = [(given["labels"], estimated["labels"]) for given, estimated in pairs]
        else:
            sets = [(record.get(head.group, {}), result[head.group])]
        for labels, estimates in sets:
            if head.target in labels:
                each = estimates[head.target]
                rows.append((index, labels[head.target], each["level"], each["score"], *each["probabilities"]))
    return to_ratings(rows)


def predict_labelled(analyze: Any, records: Sequence[Record], progress: bool = True) -> Predictions:
    """Rate the posts and their labelled spans. A model that finds aspects then reads the annotated posts bare."""

    def run(posts: list[Record]) -> list[Any]:
        return list(
            tqdm(analyze(iter(posts)), total=len(posts), unit="post", leave=False, disable=None if progress else True)
        )

    processor = analyze.processor
    results = run([{ASPECTS: [], **record} for record in records])
    ratings = {head: _pair_up(head, records, results) for head in (*processor.post_heads, *processor.aspect_heads)}
    predictions = Predictions(records, {head: each for head, each in ratings.items() if len(each.truth)})
    predictions.personalized = sum(bool(result.get("personalized")) for result in results)
    if processor.settings["aspect_encoding"] == "span":
        annotated = [index for index, record in enumerate(records) if ASPECTS in record]
        bare = run([{"text": records[index]["text"]} for index in annotated])
        predictions.found = {index: result[ASPECTS] for index, result in zip(annotated, bare, strict=True)}
    return predictions
