"""A table's rows as records (docs/data.md)."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kanjo.modeling.errors import InputError, located
from kanjo.modeling.spans import locate_aspect
from kanjo.modeling.times import parse_time

from .cells import AmbiguousDateError, read_level, read_nested, read_number, read_split, read_text, read_time
from .columns import ReadOptions, Roles, assign_roles, canonical, is_known_target, target_named
from .tables import Row, is_blank

logger = logging.getLogger(__name__)

Record = dict[str, Any]
Labels = dict[str, int]
ASPECT_FIELDS = ("aspects", "term", "start", "end")
WRITER_FIELDS = ("writer_id", "time", "personality", "history")
ALL_FIELDS = ("id", "text", "split", "readers", *WRITER_FIELDS, *ASPECT_FIELDS)


def looks_like_wrime(headers: Iterable[str]) -> bool:
    names = {canonical(header) for header in headers}
    prefixes = ("userid", "user_id", "train_dev_test", "writer", "reader1", "reader2", "reader3", "avg_readers")
    return "sentence" in names and any(name.startswith(prefixes) and name != "writer_id" for name in names)


class RecordParser:
    """Reads the rows of one file. `fields` and `with_labels` say what is needed: the rest cannot stop a run."""

    def __init__(
        self, name: str, options: ReadOptions, fields: Sequence[str] = ALL_FIELDS, with_labels: bool = True
    ) -> None:
        self.name, self.options, self.fields, self.with_labels = name, options, fields, with_labels
        self.headers: set[str] = set()
        self._layouts: dict[tuple[str, ...], tuple[Roles, bool]] = {}
        self._targets: dict[str, str | None] = {}
        self._has_year_first_times = False
        self._broken_times: list[str] = []
        self._unknown_labels: set[str] = set()

    def layout(self, headers: tuple[str, ...]) -> tuple[Roles, bool]:
        """The columns' roles, and whether a line break is written as backslash-n, as in WRIME ver1."""
        if headers not in self._layouts:
            roles = assign_roles(headers, self.options, self.fields)
            if "text" not in roles.fields:
                wanted = self.options.columns.get("text")
                problem = f"there is no column {wanted!r}" if wanted else "no header names the text column"
                raise InputError(f"{problem}: choose with --text-column among {', '.join(map(repr, headers))}")
            is_ver2 = any(canonical(header).endswith("_sentiment") for header in headers)
            self._layouts[headers] = roles, looks_like_wrime(headers) and not is_ver2 and "term" not in roles.fields
            self.headers.update(headers)
            self._unknown_labels.update(roles.unknown_targets if self.with_labels else ())
        return self._layouts[headers]

    def __call__(self, row: Row) -> Record:
        origin = f"{self.name}, row {row.number}"
        with located(origin):
            roles, escaped = self.layout(tuple(row.cells))
        record: Record = {"origin": origin}
        values = {name: row.cells[header] for name, header in roles.fields.items()}
        column = ""
        try:
            for name in sorted(values, key=lambda name: name != "text"):
                column = roles.fields[name]
                if name == "text" or not is_blank(values[name]):
                    self._read_field(record, name, values, escaped)
            for column, rating in roles.ratings.items() if self.with_labels else ():
                value = row.cells[column]
                if rating.target or isinstance(value, Mapping):
                    labels = self._labels({rating.target: value} if rating.target else value, named=not rating.target)
                    self._add_labels(record, rating.rater, labels, "term" in values)
        except InputError as error:
            raise InputError(f"{origin}, column {column!r}: {error}") from None
        if "term" in values and "aspects" not in record and self.with_labels:
            record["aspects"] = []
        _settle_readers(record)
        return record

    def _read_field(self, record: Record, name: str, values: Mapping[str, Any], escaped: bool) -> None:
        value = values[name]
        match name:
            case "text":
                record["text"] = read_text(value).replace("\\n", "\n") if escaped else read_text(value)
            case "id" | "writer_id" if not isinstance(value, Mapping):
                record[name] = read_text(value).strip()
            case "split":
                record["split"] = read_split(value)
            case "time":
                self._read_time(record, value)
            case "personality" | "history":
                record[name] = read_nested(value)
            case "readers":
                for number, labels in enumerate(_as_list(value), 1):
                    self._add_labels(record, str(number), self._labels(labels), False)
            case "aspects":
                record["aspects"] = [
                    each for aspect in _as_list(value) for each in self._aspects(record["text"], aspect)
                ]
            case "term":
                record["aspects"] = self._aspects(record["text"], {**values, "term": read_text(value)})

    def _read_time(self, record: Record, value: Any) -> None:
        try:
            time = read_time(value, self.options.date_order)
        except AmbiguousDateError:
            # Among year-first times, an odd one is a slip. Otherwise it is how the file writes its dates.
            if not self._has_year_first_times:
                raise
            time = None
        if time:
            record["time"] = time
            self._has_year_first_times = self._has_year_first_times or parse_time(value) is not None
        else:
            self._broken_times.append(f"{value!r} ({record['origin']})")

    def _aspects(self, text: str, aspect: Any) -> list[Record]:
        if isinstance(aspect, Mapping):
            aspect = {**aspect, **{key: read_number(aspect.get(key)) for key in ("start", "end")}}
        spans = locate_aspect(text, aspect)
        given = aspect if self.with_labels and isinstance(aspect, Mapping) else {}
        source = {"source": given["source"]} if "source" in given and "annotations" in self.fields else {}
        return [
            {"term": text[start:end], "start": start, "end": end, "labels": self._labels(given.get("labels")), **source}
            for start, end in spans
        ]

    def _labels(self, given: Any, named: bool = True) -> Labels:
        if not isinstance(given, Mapping | None):
            raise InputError('labels are an object such as {"joy": 2}')
        labels = {}
        for name, value in (given or {}).items():
            if name not in self._targets:
                self._targets[name] = target_named(name, self.options.scales)
                if not self._targets[name] and not is_known_target(name):
                    self._unknown_labels.add(name)
            try:
                if (target := self._targets[name]) and (
                    level := read_level(value, self.options.scales[target])
                ) is not None:
                    labels[target] = level
            except InputError as error:
                raise InputError(f"{name} {error}" if named else str(error)) from None
        return labels

    @staticmethod
    def _add_labels(record: Record, rater: str, labels: Labels, one_aspect_a_row: bool) -> None:
        if not labels:
            return
        if rater.isdigit():
            owners = [record.setdefault("readers", {}).setdefault(int(rater), {})]
        elif rater or not one_aspect_a_row:
            owners = [record.setdefault(rater or "writer", {})]
        elif not (owners := [aspect["labels"] for aspect in record.get("aspects", ())]):
            raise InputError("the row has an aspect's label but no term")
        for owner in owners:
            for target, level in labels.items():
                if owner.setdefault(target, level) != level:
                    raise InputError(f"another column gives {target} as {owner[target]}")

    def report(self) -> None:
        """Say what was passed over."""
        if self._broken_times:
            logger.warning(
                "%d times are broken, such as %s. Those posts are kept, in row order.",
                len(self._broken_times),
                self._broken_times[0],
            )
        if self._unknown_labels:
            names = ", ".join(sorted(self._unknown_labels))
            logger.warning("%s: %s: no such target, so not read (see --targets)", self.name, names)


def _as_list(value: Any) -> list[Any]:
    if not isinstance(items := read_nested(value), list):
        raise InputError("this should be a list")
    return items


def _settle_readers(record: Record) -> None:
    """Single readers become a list in which each keeps their place. Their rounded mean fills in `reader`."""
    if not (numbered := record.get("readers")):
        return
    if max(numbered) > 1000:
        raise InputError(f"{record['origin']}: readers are numbered from 1, and {max(numbered)} is too high")
    record["readers"] = [numbered.get(number, {}) for number in range(min(1, *numbered), max(numbered) + 1)]
    mean = record.setdefault("reader", {})
    for target in dict.fromkeys(target for labels in numbered.values() for target in labels):
        if target not in mean:
            levels = [labels[target] for labels in numbered.values() if target in labels]
            mean[target] = round(sum(levels) / len(levels))
