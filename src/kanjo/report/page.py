"""Rendering the page. Every value is escaped, and the page neither runs a script nor loads anything."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kanjo.analysis.tables import NEEDS
from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.tables import read_table
from kanjo.evaluation.tables import figure

from . import charts
from .scored_posts import has_results, read_scored_posts
from .summary import Summary


def _render(template: str, **values: Any) -> bytes:
    environment = Environment(loader=PackageLoader("kanjo.report", "."), autoescape=True, undefined=StrictUndefined)
    environment.filters["figure"] = figure
    environment.globals["charts"] = charts
    return environment.get_template(template).render(**values).encode(errors="replace")


def make_report(path: Path, title: str, by: Sequence[str], options: ReadOptions) -> bytes:
    first = next(read_table(path, has_results, options.encoding, options.sheet).rows, None)
    if first and {"resampled", "details"} <= first.cells.keys():
        return _render("evaluation.jinja", title=title, scores=first.cells)
    if first and {"distributions", *NEEDS} <= first.cells.keys():
        return _render("analysis.jinja", title=title, analysis=first.cells, needs=NEEDS)
    return _render("predictions.jinja", title=title, summary=Summary(read_scored_posts(path, options), by, options))
