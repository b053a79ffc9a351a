"""Train, dev and test, and the history that is held apart from all three."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kanjo.modeling.history import chronological
from kanjo.modeling.text import text_key

from .records import Record

HELD_OUT_SHARE = 0.1
HISTORY_SHARE = 0.15


def hold_out(records: Sequence[Record], splits: Sequence[str]) -> list[Record]:
    """Give each of `splits` about a tenth of the records, and `train` the rest.

    Writers stay whole, or texts where there are too few writers. The choice follows from a hash,
    not from the seed or the row order, so every command finds the same test split in a file.
    """
    groups = [f"writer {r['writer_id']}" if "writer_id" in r else text_key(r["text"]) for r in records]
    if len(set(groups)) <= len(splits):
        groups = [text_key(record["text"]) for record in records]
    sizes = Counter(groups)
    waiting = sorted(sizes, key=lambda group: hashlib.sha256(group.encode(errors="replace")).digest())
    wanted = HELD_OUT_SHARE * len(records)
    assigned: dict[str, str] = {}
    for index, split in enumerate(splits if len(waiting) > len(splits) else ()):
        taken, later = 0, len(splits) - index
        # A writer who would overshoot the tenth by more than they fill of it is passed over.
        for group in list(waiting):
            if taken + sizes[group] / 2 <= wanted and len(assigned) + later < len(sizes):
                assigned[group], taken = split, taken + sizes[group]
        if not taken:
            assigned[min(waiting, key=lambda group: sizes[group])] = split
        waiting = [group for group in waiting if group not in assigned]
    return [{**record, "split": assigned.get(group, "train")} for record, group in zip(records, groups, strict=True)]


def by_writer(records: Iterable[Record]) -> dict[str, list[Record]]:
    writers: dict[str, list[Record]] = {}
    for record in records:
        if "writer_id" in record:
            writers.setdefault(record["writer_id"], []).append(record)
    return writers


class HistorySplit(NamedTuple):
    history: list[Record]
    rest: list[Record]


def split_off_history(records: Sequence[Record], share: float = HISTORY_SHARE) -> HistorySplit:
    """The personality paper's protocol: each writer's earliest posts are history, never trained on or scored."""
    history = []
    for posts in by_writer(records).values():
        history += [posts[row] for _, row in chronological(posts)[: round(share * len(posts))]]
    taken = set(map(id, history))
    return HistorySplit(history, [record for record in records if id(record) not in taken])
