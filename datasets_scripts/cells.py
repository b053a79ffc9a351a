"""Single values as people type them."""

import json
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import check_level
from kanjo.modeling.times import parse_time

from .tables import is_blank

DATE_ORDERS = ("day-first", "month-first", "year-first")
SPLITS = ("train", "dev", "test")
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "学習", "訓練"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation", "検証"), "dev"),
    **dict.fromkeys(("test", "testing", "テスト", "評価"), "test"),
}
_NO_NUMBER = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


def read_number(value: Any) -> Any:
    """`2.0`, `2,0`, `+1`, `２` and `−1` as numbers, and `None` for an empty cell. Anything else is left as it is."""
    if isinstance(value, str):
        return _typed_number(value)
    return None if is_blank(value) else value


@lru_cache(maxsize=2**15)
def _typed_number(value: str) -> Any:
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
    # Most cells of a large file are plain levels.
    if type(value) is int and scale[0] <= value <= scale[1]:
        return value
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


class AmbiguousDateError(InputError):
    """A date such as 01/02/2024, with no word on which comes first."""


def _numeric_time(number: float) -> datetime | None:
    """A spreadsheet's day count, or Unix seconds or milliseconds. Between 1973 and 2119 their ranges do not meet."""
    if 26_665 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
    seconds = next((number / unit for unit in (1, 1000) if 1e8 <= number / unit < 4.7e9), None)
    return datetime(1970, 1, 1) + timedelta(seconds=seconds) if seconds else None


def _spelt_time(text: str, date_order: str | None) -> datetime | None:
    orders = ["year-first"] if re.match(r"\s*\d{4}", text) else [date_order] if date_order else DATE_ORDERS
    try:
        times = {parser.parse(text, dayfirst=order == "day-first", yearfirst=order == "year-first") for order in orders}
        # Other defaults give another time if the text lacks its year, month or day.
        if parser.parse(text, default=datetime(2000, 1, 1)) != parser.parse(text, default=datetime(2004, 3, 3)):
            return None
    except (ValueError, OverflowError):
        return None
    if len(times) > 1:
        raise AmbiguousDateError(f"{text!r} could be more than one day: pass --date-order {' or '.join(DATE_ORDERS)}")
    return parse_time(times.pop())


def read_time(value: Any, date_order: str | None = None) -> str | None:
    """ISO 8601, or `None` if the time is broken."""
    if not (time := parse_time(value)):
        number = read_number(value)
        time = _numeric_time(number) if isinstance(number, int | float) else _spelt_time(str(value), date_order)
    return time.isoformat(timespec="seconds" if time.second else "minutes") if time else None


def read_nested(value: Any) -> Any:
    """A list or an object, which a flat file holds as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise InputError("the cell is not valid JSON") from None
