"""`kanjo reproduce`."""

import argparse
import os

from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES, EMOTIONS
from kanjo.reproduce.aspects import reproduce_aspects
from kanjo.reproduce.grid import Grid
from kanjo.reproduce.personality import PAPER_FUSIONS, reproduce_personality
from kanjo.training.options import DEFAULT_BACKBONE, DEFAULT_DATA, TrainOptions
from kanjo.training.recipes import RECIPES

from .shared import DATA_HELP, add_option, add_reading_options, add_targets, reading_options
from .train import add_personality_options, add_trainer_options, trainer_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    papers = parser.add_subparsers(dest="paper", required=True)
    personality = papers.add_parser("personality", help="Table 2: every fusion", allow_abbrev=False)
    aspects = papers.add_parser("aspects", help="Tables 7 and 8: aspects, and the multi-task model", allow_abbrev=False)
    for name, paper, seeds in (("personality", personality, 5), ("aspects", aspects, 1)):
        paper.add_argument(
            "--data", nargs="+", default=DEFAULT_DATA, required=paper is aspects, metavar="D", help=DATA_HELP
        )
        backbones = [*(["bow"] if paper is personality else []), DEFAULT_BACKBONE]
        paper.add_argument("--backbone", "--backbones", nargs="+", default=backbones, help="default: %(default)s")
        add_option(paper, "--output_dir", default=f"runs/reproduce-{name}", metavar="DIR", help="default: %(default)s")
        paper.add_argument("--seeds", type=int, default=seeds, help="how many (default: %(default)s)")
        paper.add_argument("--recipe", choices=RECIPES, default="paper")
        paper.add_argument("--split", choices=("dev", "test"), default="test", help="the split that the table reports")
        add_targets(paper)
        add_reading_options(paper)
        add_trainer_options(paper)
    add_personality_options(personality)
    personality.add_argument("--fusion", "--fusions", nargs="+", choices=PAPER_FUSIONS, default=PAPER_FUSIONS)
    personality.add_argument("--control", action="store_true", help="also run with profiles shuffled between writers")
    personality.set_defaults(targets={emotion: DEFAULT_SCALES[emotion] for emotion in EMOTIONS})
    aspects.set_defaults(personality=None, personality_scale=None)


def run(arguments: argparse.Namespace) -> None:
    if arguments.seeds < 1 or int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError("a grid runs in one process, with --seeds 1 or more")
    options = TrainOptions(
        arguments.output_dir,
        recipe=arguments.recipe,
        personality=arguments.personality,
        personality_scale=arguments.personality_scale,
        reading=reading_options(arguments, arguments.targets),
        overrides=trainer_overrides(arguments),
    )
    grid = Grid(options, arguments.backbone, arguments.seeds, arguments.split)
    corpus = load_corpus(arguments.data, options.reading)
    if arguments.paper == "personality":
        print(reproduce_personality(grid, corpus, arguments.fusion, arguments.control))
    else:
        print(reproduce_aspects(grid, corpus))
