"""Rows out of files as people save them. Nothing here knows what a column means."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import chardet

from kanjo.modeling.errors import InputError

from . import json_rows
from .delimited import HeaderTest, choose_delimiter, delimited_rows
from .workbooks import sheet_rows

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", *json_rows.SUFFIXES)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp932")
_SAMPLE_BYTES = 2**20
_TITLE_ROWS = 30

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


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read_table(path: Path, is_header: HeaderTest, encoding: str | None = None, sheet: str | None = None) -> Table:
    """Open a CSV, TSV, XLSX, JSON, JSON Lines, Parquet or plain text file. Rows are read as they are asked for."""
    suffix = path.suffix.lower()
    if suffix == ".xls":
        raise InputError("the old .xls format is not read: save the workbook as .xlsx")
    if is_database(path):
        raise InputError("this is a database: `kanjo app --database DB --export OUT.jsonl` writes annotators' labels")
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
    if suffix in json_rows.SUFFIXES or (suffix not in SUFFIXES and json_rows.looks_like_json(first)):
        return Table(None, starmap(Row, json_rows.json_rows(lines, first, suffix)))
    if delimiter := choose_delimiter(filled, suffix, is_header):
        return _with_header(delimited_rows(lines, delimiter), is_header)
    posts = (Row(number, {"text": line.removesuffix("\n")}) for number, line in enumerate(lines, 1) if line.strip())
    return Table(["text"], posts)
