"""`kanjo analyze`."""

import argparse
import json

from kanjo.analysis.statistics import analyze_corpus
from kanjo.analysis.tables import format_analysis
from kanjo.datasets_scripts.cells import SPLITS
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.modeling.errors import InputError, located

from .shared import DATA_HELP, add_reading_options, add_targets, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="D", help=DATA_HELP)
    parser.add_argument("--split", choices=(*SPLITS, "all"), default="all")
    parser.add_argument("--json", action="store_true", help="print JSON, which `kanjo report` can draw")
    add_targets(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options = reading_options(arguments, arguments.targets)
    corpus = load_corpus(arguments.data, options, with_splits=arguments.split != "all")
    with located(", ".join(arguments.data)):
        if not (records := corpus.split(arguments.split)):
            raise InputError(f"no post is in the {arguments.split} split")
        analysis = analyze_corpus(records, options.scales)
    print(json.dumps(analysis, indent=2) if arguments.json else format_analysis(analysis))
