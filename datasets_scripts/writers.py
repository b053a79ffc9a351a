"""Joining writers' profiles and histories to their posts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kanjo.modeling.errors import InputError, located
from kanjo.modeling.history import WriterHistory
from kanjo.modeling.questionnaire import ProfileKind, encode_profile
from kanjo.modeling.targets import Head

from .columns import ReadOptions
from .merging import merge_records
from .records import Record
from .sources import load_source
from .splits import by_writer


def read_history(name: str, options: ReadOptions) -> list[Record]:
    records = load_source(name, options).records
    if not any("writer_id" in record for record in records):
        raise InputError(
            f"{name}: a history is joined on the writer, and no column names one (--columns writer_id=NAME)"
        )
    if not any("writer" in record for record in records):
        raise InputError(f"{name}: a history needs the writers' own labels, and this file has none")
    return merge_records(({**record, "split": None} for record in records), Counter())


def check_profiles(profiles: Mapping[str, Any], expected: ProfileKind) -> None:
    for writer, profile in profiles.items():
        with located(f"writer {writer}"):
            encode_profile(profile, expected)


def summarise_histories(posts: Sequence[Record], heads: Sequence[Head]) -> dict[str, WriterHistory]:
    """Each writer's posts are encoded once, here, however many posts are then scored."""
    return {writer: WriterHistory(own, heads) for writer, own in by_writer(posts).items()}


@dataclass
class Writers:
    """What is known of each writer, by id."""

    profiles: Mapping[str, Any] = field(default_factory=dict)
    histories: Mapping[str, WriterHistory] = field(default_factory=dict)

    def join(self, record: Record) -> Record:
        writer = record.get("writer_id", "")
        known = {"personality": self.profiles.get(writer), "history": self.histories.get(writer)}
        return {**record, **{key: value for key, value in known.items() if value is not None}}
