"""`kanjo evaluate`."""

import argparse
import json

from kanjo.datasets_scripts.cells import SPLITS
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.evaluation.run import evaluate, with_writers
from kanjo.evaluation.tables import format_scores
from kanjo.inference.personalization import load_writers
from kanjo.modeling.errors import InputError

from .models import open_model
from .shared import DATA_HELP, add_model_options, add_option, add_reading_options, parse_share


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("data", nargs="+", metavar="D", help=DATA_HELP)
    parser.add_argument("--split", choices=(*SPLITS, "all"), default="test")
    help_text = "use each writer's earliest posts as history, and score the rest (the personality paper: 0.15)"
    add_option(parser, "--history-share", type=parse_share, default=0.0, help=help_text)
    parser.add_argument("--json", action="store_true", help="print JSON, which `kanjo report` can draw")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.history and arguments.history_share:
        raise InputError("--history and --history-share are two sources of history: choose one")
    analyze, options = open_model(arguments)
    writers = load_writers(analyze.processor, arguments.personality, arguments.history, options)
    records = load_corpus(arguments.data, options).split(arguments.split)
    if not (records := with_writers(analyze.processor, records, writers, arguments.history_share)):
        raise InputError(
            f"{', '.join(arguments.data)}: no post is in the {arguments.split} split (--split all takes every row)"
        )
    scores = evaluate(analyze, records, with_details=arguments.json)
    print(json.dumps({"split": arguments.split, **scores}, indent=2) if arguments.json else format_scores(scores))
