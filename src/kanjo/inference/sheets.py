"""Writing XLSX sheets, in which text stays text."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

from kanjo.modeling.errors import InputError

from .input_file import InputFile
from .result_tables import ResultTables, as_text

XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL = 1_048_576, 16_384, 32_767


def check_xlsx_limits(file: InputFile, tables: ResultTables) -> None:
    instead = "write .csv, .parquet or .jsonl instead"
    if file.length >= XLSX_ROWS or len(tables.own) + len(tables.added) > XLSX_COLUMNS:
        raise InputError(f"{file.name}: a sheet holds {XLSX_ROWS:,} rows and {XLSX_COLUMNS:,} columns: {instead}")
    if file.longest_cell[0] > XLSX_CELL:
        raise InputError(
            f"{file.name}, row {file.longest_cell[1]}: a sheet's cell holds {XLSX_CELL:,} characters: {instead}"
        )


class Sheets:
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
                text = as_text(value)
                # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
                if text.startswith("<r>") and text.endswith("</r>"):
                    self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
                else:
                    self._sheet.write_string(self._row, column, text)
        self._row += 1
