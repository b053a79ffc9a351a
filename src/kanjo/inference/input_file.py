"""The file to be scored. It is checked whole before any work, then read again row by row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kanjo.datasets_scripts import chabsa
from kanjo.datasets_scripts.columns import ReadOptions, check_mapping_was_used, header_test
from kanjo.datasets_scripts.records import RecordParser
from kanjo.datasets_scripts.tables import Row, read_table
from kanjo.modeling.errors import InputError, located


class InputFile:
    """`name` is what the user typed, and `path` where the bytes are. `fields` are those that the model uses."""

    def __init__(self, name: str, path: Path, options: ReadOptions, fields: Sequence[str], needs_writers: bool) -> None:
        self.name, self.path, self.options = name, path, options
        self.parse = RecordParser(name, options, fields, with_labels=False)
        self.length = 0
        self.longest_cell = (0, 0)
        keys: dict[str, None] = {}
        for row in self.rows():
            needs_writers &= "writer_id" not in self.parse(row)
            keys.update(dict.fromkeys(row.cells))
            self.length += 1
            # Excel counts UTF-16 units, which only matters for a cell that is long already.
            if (longest := max(map(str, row.cells.values()), key=len)) and 2 * len(longest) > self.longest_cell[0]:
                units = len(longest.encode("utf-16-le", "surrogatepass")) // 2
                self.longest_cell = max(self.longest_cell, (units, row.number))
        self.keys = list(keys)
        with located(name):
            if not self.length:
                raise InputError("there are no rows")
            if needs_writers:
                raise InputError("no column names the writers to look up (--columns writer_id=NAME)")
            check_mapping_was_used(
                self.keys, replace(options, columns={k: v for k, v in options.columns.items() if k in fields})
            )
        self.parse.report()

    def rows(self) -> Iterator[Row]:
        with located(self.name):
            table = read_table(self.path, header_test("text", self.options), self.options.encoding, self.options.sheet)
            self.header = table.header
            yield from chabsa.expand_reports(table.rows)
