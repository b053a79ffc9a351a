"""Single values as people type them."""

import json
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from dateutil import parser

from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import check_level
from kanjo.modeling.times import parse_time

from .tables import is_blank

SPLITS = ("train", "dev", "test")
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "学習", "訓練"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation", "検証"), "dev"),
    **dict.fromkeys(("test", "testing", "テスト", "評価"), "test"),
}
_NO_NUMBER = ("na", "n/a", "#n/a", "nan", "null", "none", "-")


def read_number(value: Any) -> Any:
    """`2.0`, `2,0`, `+1`, `２` and `−1` as numbers, and `None` for an empty cell. Anything else is left as it is."""
    if is_blank(value):
        return None
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
    if text.lower() in _NO_NUMBER:
        return None
    whole, comma, decimals = text.partition(",")
    try:
        # Three digits after a comma could be thousands.
        number = float(f"{whole}.{decimals}" if comma and len(decimals) < 3 else text)
    except ValueError:
        return value
    return int(number) if number.is_integer() else number


def read_level(value: Any, scale: Sequence[int]) -> int | None:
    number = read_number(value)
    return None if number is None else check_level(number, scale)


def read_text(value: Any) -> str:
    """A spreadsheet turns a post or an id such as `123` into a number."""
    if isinstance(value, dict | list):
        raise InputError("a list or an object stands where text should")
    if isinstance(value, float):
        return "" if is_blank(value) else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value)


def split_named(name: str) -> str | None:
    return _SPLIT_NAMES.get(unicodedata.normalize("NFKC", name).strip().lower())


def read_split(value: Any) -> str:
    if not (split := split_named(str(value))):
        raise InputError(f"{value!r} is not train, dev or test")
    return split


def read_time(value: Any) -> str | None:
    """ISO 8601, or `None` if the time is broken or could be either of two days."""
    time = parse_time(value)
    if time is None and isinstance(value, str):
        try:
            # Other defaults and the other order give the same time only if the text leaves nothing open.
            first, second = (
                parser.parse(value, dayfirst=dayfirst, default=default)
                for dayfirst, default in ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 3)))
            )
        except (ValueError, OverflowError):
            return None
        time = parse_time(first) if first == second else None
    return time.isoformat(timespec="seconds" if time.second else "minutes") if time else None


def read_nested(value: Any) -> Any:
    """A list or an object, which a flat file holds as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise InputError("the cell is not valid JSON") from None
