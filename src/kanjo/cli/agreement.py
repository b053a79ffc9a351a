"""`kanjo agreement`."""

import argparse
import sys

from kanjo.annotation.agreement import measure_agreement
from kanjo.annotation.agreement_tables import format_agreement
from kanjo.annotation.reading import read_annotations
from kanjo.datasets_scripts.json_rows import json_line
from kanjo.modeling.errors import located

from .shared import add_reading_options, add_targets, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    help_text = "annotation databases or their exports, a table with an `annotator` column, or a file an annotator"
    parser.add_argument("files", nargs="+", metavar="FILE", help=help_text)
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="how many disputed posts to show (10)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_targets(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    posts = read_annotations(arguments.files, reading_options(arguments, arguments.targets))
    with located(", ".join(arguments.files)):
        agreement = measure_agreement(posts, arguments.targets, arguments.worst)
    if arguments.json:
        sys.stdout.buffer.write(json_line(agreement))
    else:
        print(format_agreement(agreement))
