"""`kanjo train`, which is also `train.py`."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from transformers import HfArgumentParser, TrainingArguments

from kanjo.evaluation.tables import format_scores
from kanjo.hub.destinations import Repository
from kanjo.hub.push import model_upload
from kanjo.modeling.auto import MODELS
from kanjo.modeling.configuration import FUSIONS
from kanjo.modeling.errors import located
from kanjo.modeling.targets import VIEWS
from kanjo.training.options import DEFAULT_BACKBONE, DEFAULT_DATA, TrainOptions
from kanjo.training.recipes import RECIPES
from kanjo.training.run import train

from .shared import DATA_HELP, add_option, add_reading_options, add_targets, parse_share, reading_options

_TRAINER_FIELDS = [field for field in fields(TrainingArguments) if field.init and field.name != "output_dir"]


def _parse_scale(text: str) -> list[float]:
    low, high = map(float, text.split(".."))
    if low >= high:
        raise ValueError(text)
    return [low, high]


def _parse_views(text: str) -> list[str]:
    if not set(views := text.split(",")) <= set(VIEWS):
        raise argparse.ArgumentTypeError(f"{text!r} is not writer or reader")
    return views


def add_trainer_options(parser: argparse.ArgumentParser) -> None:
    """Every `TrainingArguments` field. With no defaults, only what the user names overrides the recipe."""
    group = parser.add_argument_group("TrainingArguments (defaults come from the recipe)")
    for action in HfArgumentParser(TrainingArguments)._actions:  # type: ignore[arg-type]
        if any(action.dest == field.name for field in _TRAINER_FIELDS):
            action.default = argparse.SUPPRESS
            group._add_action(action)


def trainer_overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in _TRAINER_FIELDS if field.name in arguments}


def add_personality_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--personality", metavar="FILE", help="a writer a row: 60 answers, or five trait scores")
    add_option(parser, "--personality_scale", type=_parse_scale, metavar="LOW..HIGH", help="the scale of trait scores")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", choices=MODELS, default="sentence")
    parser.add_argument(
        "--data", nargs="+", action="extend", metavar="D", help=f"{DATA_HELP} (default: {DEFAULT_DATA[0]})"
    )
    parser.add_argument(
        "--backbone", default=DEFAULT_BACKBONE, help="any AutoModel, a kanjo model, or bow (default: %(default)s)"
    )
    add_option(parser, "--output_dir", default="runs/kanjo", metavar="DIR", help="default: %(default)s")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the model in DIR, once the new one is finished"
    )
    parser.add_argument("--recipe", choices=RECIPES, default="best")
    parser.add_argument(
        "--views", nargs="+", type=_parse_views, help="writer, reader or both (paper: writer; best: both)"
    )
    add_targets(parser)
    parser.add_argument("--fusion", choices=FUSIONS, default="none")
    add_personality_options(parser)
    add_option(
        parser,
        "--history_share",
        type=parse_share,
        help="each writer's earliest posts to hold back (peb, hybrid: 0.15)",
    )
    parser.add_argument("--lora", action=argparse.BooleanOptionalAction, help="default: for decoders only")
    add_option(parser, "--train_embeddings", action="store_true", help="train the word embeddings too (slow)")
    help_text = "how many of the backbone's lowest layers stay as they are (default: the recipe's)"
    add_option(parser, "--frozen_layers", type=int, metavar="N", help=help_text)
    parser.add_argument("--patience", type=int, default=3, help="evaluations without a better dev QWK before stopping")
    parser.add_argument(
        "--public", action="store_true", help="with --push_to_hub: the repository is private without this"
    )
    add_reading_options(parser)
    add_trainer_options(parser)


def run(arguments: argparse.Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in fields(TrainOptions) if field.name in arguments}
    given["data"] = arguments.data or DEFAULT_DATA
    given["views"] = arguments.views and [view for views in arguments.views for view in views]
    overrides = trainer_overrides(arguments)
    # Kept from the Trainer, which would pickle the token into every checkpoint.
    hub = {name: overrides.pop(name) for name in list(overrides) if "hub" in name}
    options = TrainOptions(**given, reading=reading_options(arguments, arguments.targets), overrides=overrides)
    repository = None
    if hub.get("push_to_hub"):
        name = hub.get("hub_model_id") or Path(options.output_dir).resolve().name
        repository = Repository(name, "model", arguments.public, hub.get("hub_revision"), hub.get("hub_token"))
        repository.check()
    if not (results := train(options)):
        return
    # No quality figure is ever quoted from the sample.
    for split, scores in results.items() if "sample" not in options.data else ():
        print(f"{split}: {format_scores(scores)}\n")
    if repository:
        with located(f"the model is saved; push it with `kanjo push model {options.output_dir} {repository.name}`"):
            print(repository.put(*model_upload(options.output_dir, repository.name)))
