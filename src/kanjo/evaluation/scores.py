"""The figures that `kanjo evaluate` reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.targets import ASPECTS, EMOTIONS, Head

from .bootstrap import RESAMPLES, Bootstrap, defined, interval
from .calibration_error import expected_calibration_error
from .kappa import Floats, accuracy_of, agreement_terms, kappa_of, mean_absolute_error_of, ratio
from .ratings import Predictions, Ratings, to_ratings

SUMMARIES = ("macro", "pooled")
Scores = dict[str, Any]


def _figures(sums: Sequence[Floats], calibration_error: float | None = None) -> Scores:
    """The mean of each figure over `sums`: undefined if it is for any of them."""
    kappa = np.mean([kappa_of(each) for each in sums], axis=0)
    return {
        "qwk": defined(kappa[0]),
        "interval": interval(kappa),
        "mae": defined(np.mean([mean_absolute_error_of(each[0]) for each in sums])),
        "accuracy": defined(np.mean([accuracy_of(each[0]) for each in sums])),
        "ece": calibration_error,
        "n": int(sum(each[0, 0] for each in sums)),
    }


def score_group(ratings: Mapping[Head, Ratings], bootstrap: Bootstrap) -> Scores:
    """Each target, then the emotions' mean (`macro`) and the emotions as one list (`pooled`)."""
    sums = {
        head: bootstrap.sums(each.posts, agreement_terms(each.truth, each.levels))
        for head, each in ratings.items()
        if len(each.truth)
    }
    scores = {
        head.target: _figures([each], expected_calibration_error({head: ratings[head]})) for head, each in sums.items()
    }
    family = [head for head in sums if head.target in EMOTIONS] or [head for head in sums if head.target != "polarity"]
    if family:
        scores["macro"] = _figures([sums[head] for head in family])
    if len({(head.low, head.high) for head in family}) == 1:
        scores["pooled"] = _figures(
            [np.sum([sums[head] for head in family], axis=0)],
            expected_calibration_error({head: ratings[head] for head in family}),
        )
    return scores


def score_human_readers(records: Sequence[Record], heads: Sequence[Head], bootstrap: Bootstrap) -> Scores:
    """How well each reader, and their mean, tells the writer's own labels."""
    most = max(len(record.get("readers", ())) for record in records)
    raters = {f"reader{n + 1}": [(record.get("readers", [])[n:] or [{}])[0] for record in records] for n in range(most)}
    raters["mean"] = [record.get("reader", {}) for record in records]
    scores = {}
    for name, guesses in raters.items():
        ratings = {
            head: to_ratings(
                (index, record["writer"][head.target], guess[head.target], guess[head.target])
                for index, (record, guess) in enumerate(zip(records, guesses, strict=True))
                if head.target in guess and head.target in record.get("writer", ())
            )
            for head in heads
        }
        scores[name] = score_group(ratings, bootstrap)
    return {name: each for name, each in scores.items() if each}


def has_mixed_polarity(record: Record) -> bool:
    polarities = [aspect["labels"].get("polarity", 0) for aspect in record.get(ASPECTS, ())]
    return min(polarities, default=0) < 0 < max(polarities, default=0)


def _matches(given: Sequence[Record], found: Sequence[Record]) -> list[int]:
    """Labelled spans, found spans, exact matches, and those of them whose polarity (if labelled) is right too."""
    estimates = {(aspect["start"], aspect["end"]): aspect["labels"] for aspect in found}
    hits = [
        (aspect["labels"], estimates[span])
        for aspect in given
        if (span := (aspect["start"], aspect["end"])) in estimates
    ]
    right = sum(
        "polarity" not in labels or labels["polarity"] == estimated.get("polarity", {}).get("level")
        for labels, estimated in hits
    )
    return [len(given), len(found), len(hits), right]


def _score_extraction(predictions: Predictions, bootstrap: Bootstrap) -> Scores:
    counts = [_matches(predictions.records[index][ASPECTS], found) for index, found in predictions.found.items()]
    given, found, hits, right = bootstrap.sums(np.array(list(predictions.found)), np.array(counts, dtype=float)).T
    f1 = ratio(2 * hits, given + found)
    scores = {
        "precision": defined(ratio(hits, found)[0]),
        "recall": defined(ratio(hits, given)[0]),
        "f1": defined(f1[0]),
        "interval": interval(f1),
        "n": int(given[0]),
    }
    if any(head.name == "aspects.polarity" for head in predictions.ratings):
        scores["end_to_end_f1"] = defined(ratio(2 * right, given + found)[0])
    return scores


def score_predictions(predictions: Predictions, resamples: int = RESAMPLES) -> Scores:
    records, bootstrap = predictions.records, Bootstrap(predictions.records, resamples)
    groups = predictions.by_group()
    mixed = np.array([has_mixed_polarity(record) for record in records])
    groups["mixed_polarity_aspects"] = {
        head: each.only(mixed[each.posts]) for head, each in groups.get(ASPECTS, {}).items()
    }
    sections = {
        **{group: score_group(ratings, bootstrap) for group, ratings in groups.items()},
        "extraction": _score_extraction(predictions, bootstrap) if predictions.found else {},
        "human_readers": score_human_readers(records, list(groups.get("writer", ())), bootstrap),
    }
    return {
        "posts": len(records),
        "writers": len({record["writer_id"] for record in records if "writer_id" in record}),
        "personalized_posts": predictions.personalized,
        "resampled": bootstrap.unit,
        "ece": {group: expected_calibration_error(ratings) for group, ratings in predictions.by_group().items()},
        **{name: section for name, section in sections.items() if section},
    }
