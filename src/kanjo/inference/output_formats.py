"""Writing results. Each format takes rows as they come, so memory stays flat."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from kanjo.datasets_scripts.json_rows import json_line
from kanjo.datasets_scripts.tables import Row, is_blank
from kanjo.modeling.targets import Result

from .input_file import InputFile
from .result_tables import ResultTables, as_text
from .sheets import Sheets

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
_PARQUET_GROUP = 8192
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?\s*")

Scored = Iterable[tuple[Row, Result]]
AddRow = Callable[[Sequence[Any]], Any]


def aspects_path(output: Path) -> Path:
    return output.with_name(f"{output.stem}.aspects{output.suffix}")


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
    text = as_text(value)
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
                [as_text(c) if text and c is not None else c for c, text in zip(cells, is_text, strict=True)]
            )
            if len(waiting) == _PARQUET_GROUP:
                flush()

        yield add
        flush()


def _open_tables(stack: ExitStack, path: Path, tables: ResultTables) -> tuple[AddRow, AddRow | None]:
    header, aspects, suffix = [*tables.own, *tables.added], tables.aspect_columns, path.suffix.lower()
    if suffix == ".xlsx":
        import xlsxwriter

        book = stack.enter_context(xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}))
        return Sheets(book, "posts", header), Sheets(book, "aspects", list(aspects)) if aspects else None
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
            if add_aspect:
                for cells in tables.aspect_rows(number, result):
                    add_aspect(cells)
