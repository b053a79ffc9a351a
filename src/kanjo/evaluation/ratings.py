"""A model's estimates set beside the labels, head by head."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.targets import ASPECTS, Head, Result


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
    return _from_table(np.array(list(rows) or np.empty((0, 4)), dtype=float))


def _from_table(table: NDArray[np.float64]) -> Ratings:
    posts, truth, levels = table[:, :3].astype(np.int64).T
    return Ratings(posts, truth, levels, table[:, 3], table[:, 4:])


def _labels_and_estimates(group: str, record: Record, result: Result) -> list[tuple[Any, Any]]:
    if group != ASPECTS:
        return [(record.get(group, {}), result[group])]
    pairs = zip(record.get(ASPECTS, ()), result.get(ASPECTS, ()), strict=False)
    return [(given["labels"], estimated["labels"]) for given, estimated in pairs]


def _pair_up(heads: Sequence[Head], records: Sequence[Record], results: Iterable[Result]) -> dict[Head, Ratings]:
    """Only the numbers are kept, as a result takes ten times their memory."""
    numbers = {head: array("d") for head in heads}
    for index, (record, result) in enumerate(zip(records, results, strict=True)):
        for head, own in numbers.items():
            for labels, estimates in _labels_and_estimates(head.group, record, result):
                if head.target in labels:
                    each = estimates[head.target]
                    own.extend((index, labels[head.target], each["level"], each["score"], *each["probabilities"]))
    return {head: _from_table(np.asarray(own).reshape(-1, 4 + head.size)) for head, own in numbers.items() if own}


def predict_labelled(analyze: Any, records: Sequence[Record]) -> Predictions:
    """Rate the posts and their labelled spans. A model that finds aspects then reads the annotated posts bare."""

    def run(posts: Iterator[Record], total: int) -> Iterator[Result]:
        yield from tqdm(analyze(posts), total=total, unit="post", leave=False, disable=None)

    def counted(results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            predictions.personalized += bool(result.get("personalized"))
            yield result

    processor, predictions = analyze.processor, Predictions(records, {})
    results = counted(run(({ASPECTS: [], **record} for record in records), len(records)))
    predictions.ratings = _pair_up([*processor.post_heads, *processor.aspect_heads], records, results)
    if processor.settings["aspect_encoding"] == "span":
        annotated = [index for index, record in enumerate(records) if ASPECTS in record]
        bare = run(({"text": records[index]["text"]} for index in annotated), len(annotated))
        predictions.found = {index: result[ASPECTS] for index, result in zip(annotated, bare, strict=True)}
    return predictions
