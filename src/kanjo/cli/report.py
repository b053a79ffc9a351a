"""`kanjo report`."""

import argparse
from pathlib import Path

from kanjo.datasets_scripts.tables import local_file
from kanjo.modeling.errors import InputError, located
from kanjo.modeling.targets import DEFAULT_SCALES
from kanjo.report.page import make_report

from .shared import add_reading_options, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="what `kanjo predict`, `evaluate --json` or `analyze --json` wrote, or - for stdin"
    )
    parser.add_argument("--output", "-o", type=Path, metavar="PAGE", help="default: FILE's name with .html")
    help_text = "columns to compare posts by (default: each that has up to 20 values)"
    parser.add_argument("--by", nargs="+", action="extend", default=[], metavar="HEADER", help=help_text)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    name = Path("report" if arguments.file == "-" else arguments.file)
    output = arguments.output or name.with_suffix(".html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--output {output}: the name ends in .html")
    with local_file(arguments.file) as path, located(arguments.file):
        page = make_report(path, name.name, arguments.by, reading_options(arguments, DEFAULT_SCALES))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(page)
    print(output)
