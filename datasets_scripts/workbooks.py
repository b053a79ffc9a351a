"""Rows out of an XLSX workbook."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from kanjo.modeling.errors import InputError


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import openpyxl

    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, OSError):
            raise InputError("this is not an XLSX workbook, or it is protected by a password") from None
        with closing(book):
            yield book


def sheet_names(path: Path) -> list[str]:
    with _open(path) as book:
        return list(book.sheetnames)


def _shown(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell.value, str):
        return unescape(cell.value)
    # An id such as 007 is often the number 7 in the format 000.
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def sheet_rows(
    path: Path, name: str | None, has_header: Callable[[Iterator[Sequence[Any]]], bool]
) -> Iterator[tuple[int, list[Any]]]:
    """The numbered rows of the sheet called `name`, or of the one sheet that has a header, or else of the first."""
    with _open(path) as book:
        for sheet in book.worksheets:
            # Some programs record a wrong size, which would cut the sheet short.
            sheet.reset_dimensions()
        sheets = [sheet for sheet in book.worksheets if (sheet.title == name if name else has_header(sheet.values))]
        if len(sheets) > 1 or (name and not sheets):
            titles = ", ".join(repr(sheet.title) for sheet in sheets or book.worksheets)
            raise InputError(f"choose a sheet with --sheet among {titles}")
        for number, cells in enumerate((sheets or book.worksheets)[0].rows, 1):
            yield number, list(map(_shown, cells))
