"""Reading back what `kanjo predict` wrote, in any of its formats."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from kanjo.datasets_scripts.cells import read_number, read_text
from kanjo.datasets_scripts.columns import ReadOptions, assign_roles
from kanjo.datasets_scripts.tables import Row, read_table
from kanjo.datasets_scripts.workbooks import sheet_names
from kanjo.inference.output_formats import aspects_path, unguard
from kanjo.inference.result_tables import PREFIX
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import VIEWS

# A file that was scored twice has a second set of columns, which end in _2 and take precedence.
_SCORE = re.compile(rf"{PREFIX}(.+)_score(_\d+)?")
_ADDED = re.compile(rf"{PREFIX}.*|(error|personalized)(_\d+)?")
_NOT_RESULTS = (
    "this is neither the output of `kanjo predict`, with its added headers unchanged, nor `kanjo evaluate --json`"
)


class Estimate(NamedTuple):
    level: int
    score: float


Estimates = dict[str, Estimate]


class Mention(NamedTuple):
    term: str
    start: int
    estimates: Estimates


class ScoredPost(NamedTuple):
    text: str
    columns: Mapping[str, Any]
    views: dict[str, Estimates]
    mentions: list[Mention]


def _from_json(result: Mapping[str, Any]) -> ScoredPost:
    def estimates(labels: Mapping[str, Any]) -> Estimates:
        return {target: Estimate(int(each["level"]), float(each["score"])) for target, each in labels.items()}

    views = {view: estimates(result[view]) for view in VIEWS if result.get(view)}
    mentions = [Mention(each["term"], each["start"], estimates(each["labels"])) for each in result.get("aspects", ())]
    return ScoredPost(result["text"], result.get("columns", {}), views, mentions)


def _score_columns(header: Sequence[str]) -> dict[str, tuple[str, str]]:
    matches = filter(None, map(_SCORE.fullmatch, header))
    return {match[1]: (f"{PREFIX}{match[1]}{match[2] or ''}", match[0]) for match in matches}


def _estimates(row: Row, columns: Mapping[str, tuple[str, str]]) -> Estimates:
    estimates = {}
    for name, headers in columns.items():
        level, score = (read_number(row.cells.get(header)) for header in headers)
        if all(isinstance(number, int | float) and math.isfinite(number) for number in (level, score)):
            estimates[name] = Estimate(int(level), float(score))
        elif (level, score) != (None, None):
            raise InputError(f"row {row.number}: {' and '.join(headers)} are not both numbers")
    return estimates


def has_results(cells: Sequence[str]) -> bool:
    """Only the table of posts has the `error` column."""
    return any(re.fullmatch(r"error(_\d+)?", cell) for cell in cells)


def _aspect_rows(path: Path, encoding: str | None) -> Iterator[tuple[int, Mention]]:
    if path.suffix.lower() == ".xlsx":
        places = [(path, name) for name in sheet_names(path) if re.fullmatch(r"aspects( \d+)?", name)]
    else:
        places = [(aspects_path(path), "")] if aspects_path(path).exists() else []
    for file, sheet in places:
        table = read_table(file, lambda cells: "term" in cells, encoding, sheet)
        columns = _score_columns(table.header or ())
        for row in table.rows:
            term = unguard(read_text(row.cells["term"]))
            yield int(row.cells["row"]), Mention(term, int(row.cells["start"]), _estimates(row, columns))


def _from_table(path: Path, header: list[str], rows: Iterator[Row], options: ReadOptions) -> Iterator[ScoredPost]:
    if not has_results(header):
        raise InputError(_NOT_RESULTS)
    if not (text := assign_roles(header, options, ["text"]).fields.get("text")):
        raise InputError("no header names the text column: choose it with --text-column")
    scores = _score_columns(header)
    by_view = {
        v: {name[len(v) + 1 :]: pair for name, pair in scores.items() if name.startswith(f"{v}_")} for v in VIEWS
    }
    own = [name for name in header if name != text and not _ADDED.fullmatch(name)]
    aspects = groupby(_aspect_rows(path, options.encoding), key=lambda pair: pair[0])
    waiting = next(aspects, None)
    for number, row in enumerate(rows, 1):
        cells, mentions = row.cells, []
        if waiting and waiting[0] == number:
            mentions, waiting = [mention for _, mention in waiting[1]], next(aspects, None)
        views = {view: found for view, columns in by_view.items() if (found := _estimates(row, columns))}
        yield ScoredPost(unguard(read_text(cells[text])), {name: cells[name] for name in own}, views, mentions)


def read_scored_posts(path: Path, options: ReadOptions) -> Iterator[ScoredPost]:
    table = read_table(path, has_results, options.encoding, options.sheet)
    try:
        if table.header is None:
            yield from (_from_json(row.cells) for row in table.rows)
        else:
            yield from _from_table(path, table.header, table.rows, options)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError):
        raise InputError(_NOT_RESULTS) from None
