"""Writing results. Each format takes rows as they come, so memory stays flat."""

import csv
import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from kanjo.datasets_scripts.tables import Row, is_blank
from kanjo.modeling.decoding import Result
from kanjo.modeling.errors import InputError

from .input_file import InputFile
from .result_tables import ResultTables
from .scoring import json_line

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL = 1_048_576, 16_384, 32_767
_PARQUET_GROUP = 8192
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?\s*")

Scored = Iterable[tuple[Row, Result]]
AddRow = Callable[[Sequence[Any]], Any]


def aspects_path(output: Path) -> Path:
    return output.with_name(f"{output.stem}.aspects{output.suffix}")


def check_xlsx_limits(file: InputFile, tables: ResultTables) -> None:
    instead = "write .csv, .parquet or .jsonl instead"
    if file.length >= XLSX_ROWS or len(tables.own) + len(tables.added) > XLSX_COLUMNS:
        raise InputError(f"{file.name}: a sheet holds {XLSX_ROWS:,} rows and {XLSX_COLUMNS:,} columns: {instead}")
    if file.longest_cell[0] > XLSX_CELL:
        raise InputError(
            f"{file.name}, row {file.longest_cell[1]}: a sheet's cell holds {XLSX_CELL:,} characters: {instead}"
        )


def _as_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    return text.encode(errors="replace").decode()


def write_json(stream: IO[bytes], file: InputFile, scored: Scored, as_array: bool = False) -> None:
    """The pipeline's results. A row's other cells go under `columns`, except its writer's profile and history."""
    for index, (row, result) in enumerate(scored):
        fields = file.parse.layout(tuple(row.cells))[0].fields
        left_out = {fields.get(name) for name in ("id", "text", "aspects")} | {"personality", "history"}
        columns = {key: None if value != value else value for key, value in row.cells.items() if key not in left_out}
        columns = {key: value for key, value in columns.items() if not (is_blank(key) and is_blank(value))}
        stream.write(
            (b"," if index else b"[") * as_array + json_line({**result, **({"columns": columns} if columns else {})})
        )
    stream.write(b"]\n" * as_array)


def _guard(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = _as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _guard(text[1:]) == text else text


@contextmanager
def _delimited(path: Path, header: Sequence[str]) -> Iterator[AddRow]:
    # Without the byte-order mark, Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(_guard, header))
        yield lambda cells: writer.writerow(map(_guard, cells))


@contextmanager
def _parquet(path: Path, own: Sequence[Any], added: dict[str, type]) -> Iterator[AddRow]:
    import pyarrow as pa
    import pyarrow.parquet

    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
    own = [pa.field(field, pa.string()) if isinstance(field, str) else field for field in own]
    schema = pa.schema([*own, *(pa.field(name, types[kind]) for name, kind in added.items())])
    is_text = [field.type == pa.string() for field in schema]
    waiting: list[list[Any]] = []
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:

        def flush() -> None:
            if waiting:
                writer.write_table(pa.table(list(map(list, zip(*waiting, strict=True))), schema=schema))
            waiting.clear()

        def add(cells: Sequence[Any]) -> None:
            waiting.append(
                [_as_text(c) if text and c is not None else c for c, text in zip(cells, is_text, strict=True)]
            )
            if len(waiting) == _PARQUET_GROUP:
                flush()

        yield add
        flush()


class _Sheets:
    """A sheet that continues on another when it is full, as the aspects' can be."""

    def __init__(self, book: Any, name: str, header: Sequence[str]) -> None:
        self._book, self._name, self._header, self._count = book, name, header, 0
        patterns = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
        self._formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in patterns.items()}
        self._start()

    def _start(self) -> None:
        self._count, self._row = self._count + 1, 0
        self._sheet = self._book.add_worksheet(self._name if self._count == 1 else f"{self._name} {self._count}")
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(self._header) - 1, 20)
        self(self._header)

    def __call__(self, cells: Sequence[Any]) -> None:
        if self._row == XLSX_ROWS:
            self._start()
        for column, value in enumerate(cells):
            if value is None or value == "" or value != value:
                continue
            if isinstance(value, bool):
                self._sheet.write_boolean(self._row, column, value)
            # A sheet's numbers have 15 digits, and a post's id often has more.
            elif (isinstance(value, int) and abs(value) < 10**15) or (
                isinstance(value, float) and math.isfinite(value)
            ):
                self._sheet.write_number(self._row, column, value)
            elif type(value) in self._formats and not getattr(value, "tzinfo", None):
                self._sheet.write_datetime(self._row, column, value, self._formats[type(value)])
            else:
                text = _as_text(value)
                # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
                if text.startswith("<r>") and text.endswith("</r>"):
                    self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
                else:
                    self._sheet.write_string(self._row, column, text)
        self._row += 1


def _open_tables(stack: ExitStack, path: Path, tables: ResultTables) -> tuple[AddRow, AddRow | None]:
    header, aspects, suffix = [*tables.own, *tables.added], tables.aspect_columns, path.suffix.lower()
    if suffix == ".xlsx":
        import xlsxwriter

        book = stack.enter_context(xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}))
        return _Sheets(book, "posts", header), _Sheets(book, "aspects", list(aspects)) if aspects else None
    if suffix == ".parquet":
        import pyarrow.parquet

        keeps_types = tables.file.path.suffix.lower() == suffix
        own = list(pyarrow.parquet.read_schema(tables.file.path)) if keeps_types else tables.file.keys
        posts = stack.enter_context(_parquet(path, own, tables.added))
        return posts, stack.enter_context(_parquet(aspects_path(path), [], aspects)) if aspects else None
    posts = stack.enter_context(_delimited(path, header))
    return posts, stack.enter_context(_delimited(aspects_path(path), list(aspects))) if aspects else None


def write_output(path: Path, tables: ResultTables, scored: Scored) -> None:
    with ExitStack() as stack:
        if path.suffix.lower() in (".json", ".jsonl"):
            write_json(stack.enter_context(path.open("wb")), tables.file, scored, path.suffix.lower() == ".json")
            return
        add_post, add_aspect = _open_tables(stack, path, tables)
        for number, (row, result) in enumerate(scored, 1):
            add_post(tables.post_row(row, result))
            for cells in tables.aspect_rows(number, result) if add_aspect else ():
                add_aspect(cells)  # type: ignore[misc]
