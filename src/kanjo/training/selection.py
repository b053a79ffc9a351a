"""Which records and targets a run learns from. Every mistake in the data shows here, before any download."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kanjo.datasets_scripts.corpus import Corpus, labelled_targets, labels_in
from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.splits import HISTORY_SHARE, split_off_history
from kanjo.modeling.auto import MODELS
from kanjo.modeling.configuration import BIAS_FUSIONS, HISTORY_FUSIONS, PERSONALITY_FUSIONS
from kanjo.modeling.errors import InputError, located
from kanjo.modeling.targets import ASPECTS, VIEWS
from kanjo.modeling.text import check_limits

from .options import TrainOptions
from .personality import Profiles, gather_profiles


@dataclass
class Selection:
    targets: dict[str, list[str]]
    train: list[Record]
    dev: list[Record]
    test: list[Record]
    history: list[Record]
    profiles: Profiles | None


def _choose_targets(options: TrainOptions, train: Sequence[Record]) -> dict[str, list[str]]:
    available = labelled_targets(train, options.reading.scales)
    views = options.views or (["writer"] if options.recipe == "paper" else VIEWS)
    groups = [group for group in MODELS[options.task].config_class.groups if group in (*views, ASPECTS)]
    if options.recipe == "paper" and len(set(views)) > 1:
        raise InputError("--recipe paper trains one view at a time: --views writer or --views reader")
    if options.task != "aspect" and (absent := [view for view in options.views or () if view not in available]):
        raise InputError(f"--views {absent[0]}: no training row has a label in that view")
    targets = {group: available[group] for group in groups if group in available}
    finds_terms = options.task == "multitask" and options.recipe == "best" and any(r.get(ASPECTS) for r in train)
    if ASPECTS in groups and ASPECTS not in targets and not (finds_terms and targets):
        raise InputError(f"--task {options.task} needs labelled aspects, and no training row has any")
    if not targets:
        hint = (
            f"it has labels for {', '.join(available)} (see --views and --task)"
            if available
            else "see --targets and --columns"
        )
        raise InputError(
            f"no training row has a label for {', '.join(options.reading.scales)} in {' or '.join(groups)}: {hint}"
        )
    if options.fusion != "none" and options.task == "aspect":
        raise InputError("--fusion adapts the rating of whole posts: use --task sentence or multitask")
    if options.fusion != "none" and not targets.keys() & (
        {"writer"} if options.fusion in HISTORY_FUSIONS else {*VIEWS}
    ):
        raise InputError(f"--fusion {options.fusion} needs the writers' own labels for whole posts")
    return targets


def _teaches(record: Record, options: TrainOptions, targets: dict[str, list[str]]) -> bool:
    """Even "this post has no aspects" teaches a model that finds them."""
    if options.task == "multitask" and options.recipe == "best" and ASPECTS in record:
        return True
    return any(labels.keys() & set(names) for group, names in targets.items() for labels in labels_in(record, group))


def _check_bias_can_be_learnt(history: Sequence[Record], fusion: str) -> None:
    if not any(r["split"] == "train" and r.get("writer", {}).keys() & r.get("reader", {}).keys() for r in history):
        raise InputError(
            f"--fusion {fusion} needs writer ids, and histories with both the writers' and readers' labels"
        )


def select(options: TrainOptions, corpus: Corpus) -> Selection:
    share = options.history_share
    if share is None:
        share = HISTORY_SHARE if options.fusion in BIAS_FUSIONS else 0
    history, rest = split_off_history(corpus.records, share)
    targets = _choose_targets(options, [record for record in rest if record["split"] == "train"])
    if options.fusion in BIAS_FUSIONS:
        _check_bias_can_be_learnt(history, options.fusion)
    useful: dict[str, list[Any]] = {"train": [], "dev": [], "test": []}
    for record in rest:
        if _teaches(record, options, targets):
            with located(record["origin"]):
                check_limits(record["text"])
            useful[record["split"]].append(record)
    if not useful["dev"]:
        raise InputError(f"{', '.join(corpus.names)}: no labelled post is in the dev split, which early stopping needs")
    profiles = gather_profiles(options, useful) if options.fusion in PERSONALITY_FUSIONS else None
    return Selection(targets, useful["train"], useful["dev"], useful["test"], history, profiles)
