"""Several sources as one set of records, each with its split."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kanjo.modeling.errors import InputError, located
from kanjo.modeling.targets import ASPECTS, VIEWS, Head, Scales
from kanjo.modeling.text import text_key

from .columns import ReadOptions, check_mapping_was_used
from .credits import Credit, describe, strictest_first
from .merging import merge_records
from .records import Record
from .sources import Source, load_source
from .splits import hold_out

logger = logging.getLogger(__name__)


@dataclass
class Corpus:
    """`counts` tells how many rows were merged or dropped, by reason."""

    names: list[str]
    records: list[Record]
    credits: list[Credit]
    counts: Counter[str]

    def split(self, name: str) -> list[Record]:
        return [record for record in self.records if name in (record["split"], "all")]


def labels_in(record: Record, group: str) -> list[dict[str, int]]:
    """The record's sets of labels in a view (one at most) or on its aspects."""
    sets = [aspect["labels"] for aspect in record.get(ASPECTS, ())] if group == ASPECTS else [record.get(group)]
    return [labels for labels in sets if labels]


def labelled_targets(records: Iterable[Record], scales: Scales) -> dict[str, list[str]]:
    """For each view and for aspects, the targets that have a label."""
    seen: dict[str, set[str]] = {group: set() for group in (*VIEWS, ASPECTS)}
    for record in records:
        for group, targets in seen.items():
            targets.update(*labels_in(record, group))
    return {group: [target for target in scales if target in targets] for group, targets in seen.items() if targets}


def count_levels(records: Sequence[Record], heads: Iterable[Head]) -> dict[Head, NDArray[np.int64]]:
    counts = {}
    labels_of = cache(lambda group: [labels for record in records for labels in labels_in(record, group)])
    for head in heads:
        levels = [labels[head.target] for labels in labels_of(head.group) if head.target in labels]
        counts[head] = np.bincount(np.array(levels, dtype=int) - head.low, minlength=head.size)
    return counts


def _with_splits(source: Source) -> list[Record]:
    """A source is split on its own, so that it has the same test rows whatever it is loaded with."""
    records = source.records
    unsplit = [record for record in records if "split" not in record]
    if unsplit and len(unsplit) < len(records):
        raise InputError(f"{unsplit[0]['origin']}: this row has no split, though others in {source.name} have")
    if not unsplit:
        return records
    logger.info("%s names no splits, so its train, dev and test are 8:1:1 by writer, or else by text", source.name)
    return hold_out(records, ("test", "dev"))


def _split_together(sources: Sequence[Source], counts: Counter[str]) -> list[Record]:
    records = [record for source in sources for record in _with_splits(source)]
    if not any(record["split"] == "dev" for record in records):
        train = hold_out([record for record in records if record["split"] == "train"], ("dev",))
        records = train + [record for record in records if record["split"] == "test"]
    held_out = {text_key(record["text"]) for record in records if record["split"] != "train"}
    kept = [record for record in records if record["split"] != "train" or text_key(record["text"]) not in held_out]
    counts["training rows dropped because their post is held out"] = len(records) - len(kept)
    return kept


def load_corpus(names: Sequence[str], options: ReadOptions | None = None, with_splits: bool = True) -> Corpus:
    """Without splits, no row is dropped for the sake of a held-out one."""
    options = options or ReadOptions()
    sources = [load_source(str(name), options) for name in names]
    with located(", ".join(map(str, names))):
        check_mapping_was_used((header for source in sources for header in source.headers), options)
    counts = Counter[str]()
    for source in sources:
        filled = [record for record in source.records if text_key(record["text"])]
        counts["rows with no text dropped"] += len(source.records) - len(filled)
        source.records = filled
    if with_splits:
        records = _split_together(sources, counts)
    else:
        records = [{**record, "split": "all"} for source in sources for record in source.records]
    merged = merge_records(records, counts)
    credits = strictest_first(credit for source in sources for credit in source.credits)
    for line in (*map(describe, credits), *(f"{count:,} {what}" for what, count in counts.items() if count)):
        logger.info(line)
    return Corpus([source.name for source in sources], merged, credits, +counts)
