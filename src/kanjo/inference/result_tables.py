"""Results as flat tables: the user's own with columns added, and a long one of aspects."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from kanjo.datasets_scripts.tables import Row
from kanjo.modeling.targets import Head, Result

from .input_file import InputFile

# With the prefix, no estimate is ever read back as a label.
PREFIX = "pred_"


def as_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    return text.encode(errors="replace").decode()


def _estimate_columns(heads: Sequence[Head], with_group: bool) -> dict[str, type]:
    names = [f"{PREFIX}{head.group}_{head.target}" if with_group else PREFIX + head.target for head in heads]
    return {**dict.fromkeys(names, int), **{f"{name}_score": float for name in names}}


def _estimate_cells(estimates: Sequence[Mapping[str, Any]]) -> list[Any]:
    return [estimate.get(figure) for figure in ("level", "score") for estimate in estimates]


class ResultTables:
    """`added` and `aspect_columns` map each result column to its type."""

    def __init__(self, file: InputFile, processor: Any) -> None:
        self.file, self._post_heads, self._aspect_heads = file, processor.post_heads, processor.aspect_heads
        self._personalizes = processor.settings["fusion"] != "none"
        self.own = file.header or file.keys
        added = _estimate_columns(self._post_heads, True) | ({"personalized": bool} if self._personalizes else {})
        self.added = {self._unused(name): kind for name, kind in {**added, "error": str}.items()}
        self.aspect_columns: dict[str, type] = {}
        if processor.settings["aspect_encoding"]:
            span = {"row": int, "id": str, "term": str, "start": int, "end": int}
            self.aspect_columns = span | _estimate_columns(self._aspect_heads, False)

    def _unused(self, name: str) -> str:
        taken = {header.lower() for header in self.own}
        return next(n for n in (name, *(f"{name}_{k}" for k in range(2, len(taken) + 3))) if n.lower() not in taken)

    def post_row(self, row: Row, result: Result) -> list[Any]:
        estimates = [result.get(head.group, {}).get(head.target, {}) for head in self._post_heads]
        personalized = [result.get("personalized")] if self._personalizes else []
        return [*map(row.cells.get, self.file.keys), *_estimate_cells(estimates), *personalized, result.get("error")]

    def aspect_rows(self, number: int, result: Result) -> list[list[Any]]:
        """`number` counts the posts from 1."""
        return [
            [
                number,
                result.get("id"),
                *(aspect[key] for key in ("term", "start", "end")),
                *_estimate_cells([aspect["labels"][head.target] for head in self._aspect_heads]),
            ]
            for aspect in result.get("aspects", ())
        ]
