"""Reading a post that is longer than the backbone's window."""

from collections.abc import Sequence
from typing import NamedTuple

from .tokenization import Frame


class Windows(NamedTuple):
    """A post as backbone rows.

    `kept` lists, as (row, column), the one state to keep for each token, special ones included.
    `token_places` gives each of the text's own tokens its place in `kept`.
    """

    rows: list[list[int]]
    kept: list[tuple[int, int]]
    token_places: list[int]


def split_into_windows(ids: Sequence[int], frame: Frame, window: int) -> Windows:
    """Overlapping windows, so that every token is read with context on both sides."""
    room = window - frame.length
    margin = room // 8
    windows = Windows([], [], [])
    done = 0
    while done < len(ids) or not windows.rows:
        start = max(0, min(done - margin, len(ids) - room))
        end = min(start + room, len(ids))
        keep_until = end if end == len(ids) else end - margin
        # A backbone with no special tokens still needs one token to read for an empty text.
        row = [*frame.before, *ids[start:end], *frame.after] or [0]
        shift = len(frame.before) - start
        first_place = len(windows.kept) + len(frame.before)
        windows.token_places.extend(range(first_place, first_place + keep_until - done))
        columns = [*range(len(frame.before)), *range(done + shift, keep_until + shift), *range(end + shift, len(row))]
        windows.kept.extend((len(windows.rows), column) for column in columns)
        windows.rows.append(row)
        done = keep_until
    return windows


def window_around(first: int, last: int, length: int, room: int) -> tuple[int, int]:
    """The `room` tokens, out of `length`, that are centred on tokens `first`..`last`."""
    start = max(0, min((first + last - room) // 2, length - room))
    return start, min(start + room, length)
