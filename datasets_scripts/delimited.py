"""Cells out of comma, tab or semicolon separated lines."""

import csv
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from kanjo.modeling.errors import InputError

HeaderTest = Callable[[Sequence[str]], bool]
_LONGEST_HEADER = 2**16


def delimited_rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(2**31 - 1)
    taken: list[str] = []
    returned: deque[str] = deque()

    def take() -> str:
        taken.append(returned.popleft() if returned else next(lines, ""))
        return taken[-1]

    number, width = 1, 0
    reader = csv.reader(iter(take, ""), delimiter=delimiter, strict=True)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells = taken[0].removesuffix("\n").split(delimiter)
            if delimiter != "\t" or len(cells) != width:
                raise InputError(f"row {number} has a stray or unclosed quote ({error})") from None
            # Tab-separated files are often written with no quoting, so this quote is the post's own.
            returned.extendleft(filter(None, reversed(taken[1:])))
            del taken[1:]
            reader = csv.reader(iter(take, ""), delimiter=delimiter, strict=True)
        yield number, cells
        number, width = number + len(taken), max(width, len(cells))


def choose_delimiter(top: list[str], suffix: str, is_header: HeaderTest) -> str | None:
    """The delimiter under which a header shows. `None` if there is no header."""
    usual = "," if suffix == ".csv" else "\t"
    widths: dict[str, int] = {}
    for delimiter in dict.fromkeys([usual, ",", "\t", ";"]):
        rows = [next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter), []) for line in top]
        if suffix not in (".csv", ".tsv"):
            # Among lines of plain text, a post that reads "本文" is no header.
            rows = [cells for index, cells in enumerate(rows) if index == 0 or len(cells) > 1]
        widths[delimiter] = max((len(cells) for cells in rows if is_header(cells)), default=0)
    if any(widths.values()):
        return max(widths, key=lambda delimiter: widths[delimiter])
    return (
        max(widths, key=lambda delimiter: sum(delimiter in line for line in top))
        if suffix in (".csv", ".tsv")
        else None
    )
