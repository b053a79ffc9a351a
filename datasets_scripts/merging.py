"""One record a post, however many rows and files speak of it."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from kanjo.modeling.targets import VIEWS
from kanjo.modeling.text import text_key

from .records import Record


def merge_spans(aspects: Iterable[Record], counts: Counter[str]) -> list[Record]:
    """A span labelled twice counts once. Where its labels conflict it stays, with those labels masked."""
    by_span: dict[tuple[int, int], list[Record]] = {}
    for aspect in aspects:
        by_span.setdefault((aspect["start"], aspect["end"]), []).append(aspect)
    merged = []
    for copies in by_span.values():
        levels: dict[str, set[int]] = {}
        for aspect in copies:
            for target, level in aspect["labels"].items():
                levels.setdefault(target, set()).add(level)
        agreed = {target: min(given) for target, given in levels.items() if len(given) == 1}
        counts["aspects with conflicting labels masked"] += len(agreed) < len(levels)
        merged.append({**copies[0], "labels": agreed})
    return merged


def _join(first: Record, second: Record, counts: Counter[str]) -> Record:
    joined = {**second, **first}
    for view in (view for view in VIEWS if view in first and view in second):
        joined[view] = {**second[view], **first[view]}
        counts["posts labelled twice in different ways (the first kept)"] += joined[view] != {
            **first[view],
            **second[view],
        }
    if "readers" in first and "readers" in second:
        pairs: Any = zip_longest(first["readers"], second["readers"], fillvalue={})
        joined["readers"] = [{**later, **earlier} for earlier, later in pairs]
    if second.get("aspects"):
        # Offsets belong to the copy that they were counted in.
        joined["text"], joined["aspects"] = second["text"], [*first.get("aspects", ()), *second["aspects"]]
    return joined


def merge_records(records: Iterable[Record], counts: Counter[str]) -> list[Record]:
    """Merge the records that have the same writer, normalised text and split."""
    posts: dict[tuple[Any, ...], Record] = {}
    for record in records:
        key: tuple[Any, ...] = record.get("writer_id"), text_key(record["text"]), record.get("split")
        if (
            key in posts
            and posts[key].get("aspects")
            and record.get("aspects")
            and posts[key]["text"] != record["text"]
        ):
            key = (*key, record["text"])
        counts["rows merged into another of the same writer and text"] += key in posts
        posts[key] = _join(posts[key], record, counts) if key in posts else record
    return [
        {**post, "aspects": merge_spans(post["aspects"], counts)} if "aspects" in post else post
        for post in posts.values()
    ]
