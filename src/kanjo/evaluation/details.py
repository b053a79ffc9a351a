"""What `kanjo report` draws besides the scores. It quotes posts, so it is never stored with a model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.targets import ASPECTS, Head

from .calibration_error import BINS
from .ratings import Predictions, Ratings

WORST = 10


def _confusion(head: Head, ratings: Ratings) -> dict[str, Any]:
    counts = np.zeros((head.size, head.size), dtype=int)
    np.add.at(counts, (ratings.truth - head.low, ratings.levels - head.low), 1)
    return {"levels": list(range(head.low, head.high + 1)), "counts": counts.tolist()}


def _calibration(group: Mapping[Head, Ratings]) -> list[dict[str, float]]:
    """Every level's stated probability, in bins, beside how often that level was the label."""
    stated = np.concatenate([ratings.probabilities.ravel() for ratings in group.values()])
    was_so = np.concatenate([np.eye(head.size)[each.truth - head.low].ravel() for head, each in group.items()])
    bins = np.minimum(stated * BINS, BINS - 1).astype(int)
    return [
        {
            "stated": round(stated[bins == n].mean(), 4),
            "observed": round(was_so[bins == n].mean(), 4),
            "n": int((bins == n).sum()),
        }
        for n in np.unique(bins)
    ]


def _worst_errors(group: Mapping[Head, Ratings], records: Sequence[Record]) -> list[dict[str, Any]]:
    errors = []
    for head, each in group.items():
        misses = abs(each.truth - each.scores) / (head.size - 1) * (each.truth != each.levels)
        for index in (index for index in np.argsort(-misses)[:WORST] if misses[index]):
            record = records[each.posts[index]]
            terms = [a["term"] for a in record[ASPECTS] if head.target in a["labels"]] if head.group == ASPECTS else []
            error = {
                "text": record["text"],
                "term": terms[index - np.searchsorted(each.posts, each.posts[index])] if terms else None,
                "target": head.target,
                "label": int(each.truth[index]),
                "level": int(each.levels[index]),
                "score": float(each.scores[index]),
            }
            errors.append((misses[index], error))
    return [error for _, error in sorted(errors, key=lambda pair: -pair[0])[:WORST]]


def describe_errors(predictions: Predictions) -> dict[str, Any]:
    return {
        name: {
            "confusion": {head.target: _confusion(head, ratings) for head, ratings in group.items()},
            "calibration": _calibration(group),
            "worst_errors": _worst_errors(group, predictions.records),
        }
        for name, group in predictions.by_group().items()
    }
