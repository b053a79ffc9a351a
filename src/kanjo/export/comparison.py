"""What an export gives up, and gains, beside the model that it was made from."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kanjo.datasets_scripts.records import Record
from kanjo.evaluation.run import evaluate
from kanjo.evaluation.tables import figure, markdown_table
from kanjo.modeling.targets import ASPECTS, VIEWS

from .sample_posts import sample_posts

_SUMMARIES = ("pooled", "macro", "polarity")


class Comparison(NamedTuple):
    """Each figure is the model's and then the export's."""

    kappas: dict[str, tuple[float, float]]
    posts_a_second: tuple[float, ...]

    @property
    def worst_loss(self) -> float:
        return max((before - after for before, after in self.kappas.values()), default=0)

    def table(self) -> str:
        rows = [[name, figure(old), figure(new), f"{new - old:+.3f}"] for name, (old, new) in self.kappas.items()]
        old, new = self.posts_a_second
        rows.append(["posts a second", f"{old:.0f}", f"{new:.0f}", f"{new / old:.1f} times"])
        return markdown_table(rows, ["", "model", "export", "change"])


def _summaries(scores: dict[str, Any]) -> dict[str, float | None]:
    figures = {
        f"{group} {name} QWK": scores[group][name]["qwk"]
        for group in (*VIEWS, ASPECTS)
        for name in _SUMMARIES
        if name in scores.get(group, ())
    }
    return figures | ({"extraction F1": scores["extraction"]["f1"]} if "extraction" in scores else {})


def compare(pipelines: Sequence[Any], records: Sequence[Record]) -> Comparison:
    figures, rates = [], []
    for analyze in pipelines:
        analyze({"text": "始め", ASPECTS: []})
        started = time.perf_counter()
        figures.append(_summaries(evaluate(analyze, records)))
        rates.append(len(records) / (time.perf_counter() - started))
    pairs = {name: (before, figures[1][name]) for name, before in figures[0].items()}
    return Comparison({n: (old, new or 0) for n, (old, new) in pairs.items() if old is not None}, tuple(rates))


def mean_score_change(pipelines: Sequence[Any]) -> float:
    """In levels, on sample posts: a check that needs no labels."""
    posts = sample_posts("dev")
    before, after = [
        [
            estimate["score"]
            for result in analyze(posts)
            for labels in (*(result.get(view, {}) for view in VIEWS), *(a["labels"] for a in result.get(ASPECTS, ())))
            for estimate in labels.values()
        ]
        for analyze in pipelines
    ]
    return float(np.abs(np.subtract(before, after)).mean())
