"""When a post was written."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import Any

# Year first only: 01/02/2024 could be either of two days.
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T\s]*(\d\d?)[:時](\d\d?)(?:[:分](?:(\d\d?)秒?)?)?)?"
)


def parse_time(value: Any) -> datetime | None:
    """Read a datetime, ISO 8601 or a year-first date. A broken or missing time is `None`."""
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if text.isdigit() and len(text) != len("20200601"):
        # `fromisoformat` would find a date in a Unix time.
        return None
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
            return datetime(year, month, day, hour, minute, second)
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None
