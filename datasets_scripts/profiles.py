"""The `--personality` table: a writer a row, with 60 answers, five trait scores, or both."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kanjo.modeling.errors import InputError, located
from kanjo.modeling.questionnaire import ITEMS, TRAITS

from .cells import read_nested, read_number, read_text
from .columns import ReadOptions, assign_roles, canonical, header_test
from .tables import is_blank, local_file, read_table

_JAPANESE_TRAITS = {
    "外向性": "extraversion",
    "神経症傾向": "neuroticism",
    "情緒不安定性": "neuroticism",
    "開放性": "openness",
    "誠実性": "conscientiousness",
    "調和性": "agreeableness",
    "協調性": "agreeableness",
}
_ITEM = re.compile(r"(?:q|a|item|answer|question|bfs|質問|設問|問|項目)?_?(\d+)")


def _profile(cells: Mapping[str, Any]) -> Any:
    named = {
        _JAPANESE_TRAITS.get(canonical(header), canonical(header)): read_number(value)
        for header, value in cells.items()
    }
    items = {int(match[1]): named.pop(name) for name in list(named) if (match := _ITEM.fullmatch(name))}
    traits = {name: named.pop(name) for name in (*TRAITS, "stability") if name in named}
    answers = [items[number] for number in sorted(items)]
    if not answers and len(named) > ITEMS // 2:
        # The headers are the items' wording.
        answers = list(named.values())
    elif not answers and len(traits) + len(named) == len(TRAITS):
        traits.update(named)
    if (traits or not answers) and len(traits) != len(TRAITS):
        raise InputError(f"a profile has {ITEMS} answers (q1..q{ITEMS}) or five named traits, not {', '.join(cells)}")
    if answers and sorted(items) not in ([], list(range(1, len(items) + 1)), list(range(len(items)))):
        raise InputError(f"the answers are not numbered 1..{ITEMS}")
    return {"answers": answers, **traits} if answers and traits else answers or traits


def read_profiles(name: str | Path, options: ReadOptions | None = None) -> dict[str, Any]:
    """Each writer's profile, in the form that a record's `personality` takes."""
    options = options or ReadOptions()
    profiles: dict[str, Any] = {}
    mapped, usual = header_test("writer_id", options), header_test("writer_id", ReadOptions())
    with local_file(name) as path, located(str(name)):
        for number, cells in read_table(path, lambda row: mapped(row) or usual(row), options.encoding).rows:
            fields = assign_roles(list(cells), options, ("writer_id", "id", "personality")).fields
            if not (column := fields.get("writer_id") or fields.get("id")):
                raise InputError(f"no header names the writer: add writer_id to {', '.join(list(cells)[:8])}")
            if not (writer := read_text(cells[column]).strip()):
                raise InputError(f"row {number} names no writer")
            with located(f"row {number}, writer {writer}"):
                rest = {
                    header: value
                    for header, value in cells.items()
                    if header not in fields.values() and not is_blank(header)
                }
                profile = read_nested(cells[fields["personality"]]) if "personality" in fields else _profile(rest)
                if profiles.setdefault(writer, profile) != profile:
                    raise InputError("an earlier row gives this writer another profile")
        if not profiles:
            raise InputError("there are no rows")
    return profiles
