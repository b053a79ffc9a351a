"""Rows out of files as people save them. Nothing here knows what a column means."""

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import chardet

from kanjo.modeling.errors import InputError

from .workbooks import sheet_rows

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp932")
_SAMPLE_BYTES = 2**20
_TITLE_ROWS = 30

HeaderTest = Callable[[Sequence[str]], bool]
Cells = tuple[int, Sequence[Any]]


class Row(NamedTuple):
    """`number` is the line or sheet row that an editor shows."""

    number: int
    cells: dict[str, Any]


class Table(NamedTuple):
    """`header` is `None` for JSON, where each row has its own keys. Repeated headers get a suffix in `cells`."""

    header: list[str] | None
    rows: Iterator[Row]


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())  # NaN differs from itself.


@contextmanager
def local_file(name: str | Path) -> Iterator[Path]:
    """`name` as a file that can be read twice: `-` (standard input) and pipes are copied first."""
    path = Path(name)
    if str(name) != "-" and not path.exists():
        raise InputError(f"{name}: no such file")
    if path.is_dir():
        raise InputError(f"{name}: this is a folder, and a file is needed")
    if str(name) != "-" and path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with (
            Path(folder, "input").open("wb") as copy,
            sys.stdin.buffer if str(name) == "-" else path.open("rb") as stream,
        ):
            shutil.copyfileobj(stream, copy)
        yield Path(copy.name)


def _open_text(path: Path, encoding: str | None) -> TextIO:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    encoding = (
        encoding
        or chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8")[
            "encoding"
        ]
    )
    try:
        # Universal newlines: a line break in a post is the same whichever system saved the file.
        return path.open(encoding=encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known encoding") from None


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    with _open_text(path, encoding) as file:
        try:
            yield from chain([file.readline().removeprefix("\ufeff")], file)
        except UnicodeError:
            raise InputError(f"this is not {file.encoding} text: name its encoding with --encoding") from None


def _delimited(lines: Iterator[str], delimiter: str) -> Iterator[Cells]:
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


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _names(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def _find_header(top: Sequence[Sequence[Any]], is_header: HeaderTest) -> int:
    """The first row that passes the test, or else the first about as wide as the table."""
    widest = max(map(_filled, top))
    wide = [index for index, cells in enumerate(top) if _filled(cells) > widest / 2]
    # A title such as 口コミ can be a column's name too, but it stands alone in its row.
    passing = [index for index, cells in enumerate(top) if is_header(_names(cells))]
    return next(chain((i for i in passing if _filled(top[i]) > 1), passing, wide))


def _choose_delimiter(top: list[str], suffix: str, is_header: HeaderTest) -> str | None:
    """The delimiter under which a header shows. `None` if there is no header."""
    usual = "," if suffix == ".csv" else "\t"
    widths: dict[str, int] = {}
    for delimiter in dict.fromkeys([usual, ",", "\t", ";"]):
        rows = [next(csv.reader([line[: _SAMPLE_BYTES // 16]], delimiter=delimiter), []) for line in top]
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


def _with_header(numbered: Iterable[Cells], is_header: HeaderTest) -> Table:
    filled = (row for row in numbered if not all(map(is_blank, row[1])))
    if not (top := list(islice(filled, _TITLE_ROWS))):
        raise InputError("the file is empty")
    at = _find_header([cells for _, cells in top], is_header)
    header, seen = _names(top[at][1]), Counter[str]()
    keys = []
    for name in header:
        # Trailing spaces keep a repeated header apart, yet let it mean the same.
        keys.append(name + " " * seen[name])
        seen[name] += 1

    def rows() -> Iterator[Row]:
        for number, cells in chain(top[at + 1 :], filled):
            if _filled(cells[len(keys) :]):
                raise InputError(f"row {number} has {len(cells)} cells under {len(keys)} headers: is a quote missing?")
            yield Row(number, dict(zip(keys, chain(cells, [None] * len(keys)), strict=False)))

    return Table(header, rows())


def _parquet(path: Path) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
    except pyarrow.ArrowException:
        raise InputError("this is not a Parquet file") from None
    rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(batch_size=4096))
    return Table(file.schema_arrow.names, (Row(number, cells) for number, cells in enumerate(rows, 1)))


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


def _json_rows(lines: Iterator[str], one_a_line: bool) -> Iterator[Row]:
    if one_a_line:
        values: Iterable[tuple[int, Any]] = (
            (n, _parse_json(line.rstrip(), n)) for n, line in enumerate(lines, 1) if line.strip()
        )
    else:
        document = _parse_json("".join(lines), 1)
        values = enumerate(document if isinstance(document, list) else [document], 1)
    for number, value in values:
        if not isinstance(value, dict | str):
            raise InputError(f"row {number} is neither an object nor a string")
        yield Row(number, {"text": value} if isinstance(value, str) else value)


def read_table(path: Path, is_header: HeaderTest, encoding: str | None = None, sheet: str | None = None) -> Table:
    """Open a CSV, TSV, XLSX, JSON, JSON Lines, Parquet or plain text file. Rows are read as they are asked for."""
    suffix = path.suffix.lower()
    if suffix == ".xls":
        raise InputError("the old .xls format is not read: save the workbook as .xlsx")
    with path.open("rb") as file:
        magic = file.read(4)
    if suffix == ".xlsx" or magic == b"PK\x03\x04":
        return _with_header(
            sheet_rows(path, sheet, lambda rows: any(is_header(_names(r)) for r in islice(rows, _TITLE_ROWS))),
            is_header,
        )
    if suffix == ".parquet" or magic == b"PAR1":
        return _parquet(path)
    rest = _lines(path, encoding)
    top: list[str] = []
    filled: list[str] = []
    while len(filled) < _TITLE_ROWS and (line := next(rest, None)) is not None:
        top.append(line)
        filled += [line] if line.strip() else []
    if not filled:
        raise InputError("the file is empty")
    lines, first = chain(top, rest), filled[0].strip()
    unnamed = suffix not in SUFFIXES
    if suffix in (".json", ".jsonl", ".ndjson") or (
        unnamed and (first in ("[", "{") or first.startswith(('{"', '[{"', '["')))
    ):
        return Table(
            None, _json_rows(lines, _is_json_object(first) or (suffix != ".json" and not unnamed and first[0] != "["))
        )
    if delimiter := _choose_delimiter(filled, suffix, is_header):
        return _with_header(_delimited(lines, delimiter), is_header)
    posts = (Row(number, {"text": line.removesuffix("\n")}) for number, line in enumerate(lines, 1) if line.strip())
    return Table(["text"], posts)
