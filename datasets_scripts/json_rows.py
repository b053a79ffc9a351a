"""Objects out of JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from kanjo.modeling.errors import InputError

SUFFIXES = (".json", ".jsonl", ".ndjson")


def looks_like_json(first_line: str) -> bool:
    return first_line in ("[", "{") or first_line.startswith(('{"', '[{"', '["'))


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"row {first_line + error.lineno - 1} is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"row {first_line} is nested too deeply or holds a number that is too long") from None


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(_parse_json(line, 1), dict)
    except InputError:
        return False


def json_rows(lines: Iterator[str], first_line: str, suffix: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The first line tells one value a line from one document, since files of both kinds are named `.json`."""
    if _is_json_object(first_line) or (suffix in SUFFIXES[1:] and not first_line.startswith("[")):
        values: Iterable[tuple[int, Any]] = (
            (n, _parse_json(line.rstrip(), n)) for n, line in enumerate(lines, 1) if line.strip()
        )
    else:
        document = _parse_json("".join(lines), 1)
        values = enumerate(document if isinstance(document, list) else [document], 1)
    for number, value in values:
        if not isinstance(value, dict | str):
            raise InputError(f"row {number} is neither an object nor a string")
        yield number, {"text": value} if isinstance(value, str) else value


def json_line(value: Any) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, comes out as JSON's own escape."""
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="backslashreplace") + b"\n"
