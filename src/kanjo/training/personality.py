"""Training writers' profiles, and the pre-training of the personality stream on them (section 3.2)."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from kanjo.datasets_scripts.profiles import read_profiles
from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.writers import check_profiles
from kanjo.modeling.errors import InputError, located
from kanjo.modeling.fusions import PersonalityStream
from kanjo.modeling.questionnaire import (
    ANSWER_SCALE,
    ITEMS,
    TRAITS,
    ProfileKind,
    encode_profile,
    scoring_key,
    split_profile,
)

from .options import TrainOptions

STREAM_EPOCHS = 1000
STREAM_BATCH = 64
# A mean over fewer writers would give their profiles away.
FEWEST_FOR_A_MEAN = 3
# Published scales, so that a config never holds the lowest or highest score of a real person.
_TRAIT_SCALES = ((0, 1), (1, 5), (1, 7), (0, 10), (12, 84), (0, 100), (-1, 1), (-5, 5))


class Profiles(NamedTuple):
    kind: ProfileKind
    by_writer: dict[str, Any]


def _trait_kind(profiles: Mapping[str, Any], scale: Sequence[float] | None) -> ProfileKind:
    scores = [split_profile(profile)[1] for profile in profiles.values()]
    if len(names := list(scores[0])) != len(TRAITS):
        raise InputError(f"writer {next(iter(profiles))}: a profile has {ITEMS} answers or five named trait scores")
    values = [value for traits in scores for value in traits.values() if isinstance(value, int | float)]
    scale = scale or next((s for s in _TRAIT_SCALES if all(s[0] <= value <= s[1] for value in values)), None)
    if scale is None:
        raise InputError("the trait scores are on no usual scale: name theirs with --personality_scale LOW..HIGH")
    return ProfileKind(kind="traits", traits=names, scale=list(scale))


def gather_profiles(options: TrainOptions, splits: Mapping[str, Sequence[Record]]) -> Profiles:
    """Profiles come from the table, or else from the records. Every train and dev writer needs one."""
    records = [record for split in splits.values() for record in split]
    profiles = {r["writer_id"]: r["personality"] for r in records if "personality" in r and "writer_id" in r}
    if options.personality:
        profiles = read_profiles(options.personality, options.reading)
    if not profiles:
        raise InputError(f"--fusion {options.fusion} needs the writers' profiles: pass --personality FILE")
    with located(options.personality or "personality"):
        for record in (*splits["train"], *splits["dev"]):
            if "writer_id" not in record:
                raise InputError(f"{record['origin']} names no writer to look up")
            if record["writer_id"] not in profiles:
                raise InputError(f"writer {record['writer_id']} ({record['origin']}) has no profile")
        # Other rows, such as a total, must not decide the scale.
        writers = {record.get("writer_id") for record in records}
        profiles = {writer: profile for writer, profile in profiles.items() if writer in writers}
        answers, traits = split_profile(next(iter(profiles.values())))
        if traits or answers is None:
            kind = _trait_kind(profiles, options.personality_scale)
            check_profiles(profiles, kind)
        # Pc and Pa read trait scores, so they take the table's own where it has them.
        if answers is not None and not (traits and options.fusion in ("pc", "pa")):
            kind = ProfileKind(kind="answers", traits=[], scale=list(ANSWER_SCALE))
            check_profiles(profiles, kind)
    return Profiles(kind, profiles)


def population_mean(rows: Sequence[Any]) -> torch.Tensor:
    """Column means over writers, or 0 (the middle of the scale) for a column with too few values."""
    values = torch.tensor(np.array(rows), dtype=torch.float32)
    return torch.where((~values.isnan()).sum(0) >= FEWEST_FOR_A_MEAN, values.nanmean(0), 0)


def pretrain_stream(stream: PersonalityStream, profiles: torch.Tensor, traits: torch.Tensor) -> None:
    """SGD on squared error. The stream is then frozen."""
    # The loss curves in proportion to the width of the sigmoid layer.
    optimizer = torch.optim.SGD(stream.parameters(), lr=min(4 / stream.hidden.out_features, 0.1), momentum=0.9)
    for _ in range(STREAM_EPOCHS):
        for batch in torch.randperm(len(profiles)).split(STREAM_BATCH):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(stream.traits(stream(profiles[batch])), traits[batch]).backward()
            optimizer.step()
    stream.requires_grad_(False)


def fit_personality(model: Any, profiles: Profiles, train: Sequence[Record], scale: Sequence[float] | None) -> None:
    """Set the model's population mean, and pre-train its stream, from the training writers alone."""
    own = {record["writer_id"]: profiles.by_writer[record["writer_id"]] for record in train}
    encoded = np.array([encode_profile(profile, profiles.kind) for profile in own.values()])
    model.mean_personality.copy_(population_mean(list(np.unique(encoded, axis=0))))
    if not hasattr(model, "personality_stream"):
        return
    if split_profile(next(iter(own.values())))[1]:
        kind = _trait_kind(own, scale)
        traits = np.array([encode_profile(profile, kind) for profile in own.values()])
    else:
        traits = encoded @ scoring_key()
    inputs = torch.tensor(encoded, dtype=torch.float32) - model.mean_personality
    pretrain_stream(model.personality_stream, inputs, torch.tensor(traits, dtype=torch.float32))
