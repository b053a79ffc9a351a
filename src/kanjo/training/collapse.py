"""Telling a model that has learnt something from one that gives every post the same answer."""

from collections.abc import Iterable

import torch

from kanjo.modeling.errors import InputError
from kanjo.modeling.heads import choose_levels, expected_scores

from .dev_metrics import Counts, Rated

# Fewer posts than this can share a level by chance, so training posts make up the number.
PROBE_POSTS = 100
# A run that its user stopped before this many steps is a trial of the command, and need not have learnt yet.
TRIAL_STEPS = 100
_ROUNDING = 1e-5


class UselessModelError(InputError):
    """Training ended in a model that is not worth saving."""


def check_for_divergence(model: torch.nn.Module, probes: Iterable[Rated]) -> None:
    if not all(values.isfinite().all() for values in (*model.parameters(), *(each.logits for each in probes))):
        raise UselessModelError("training diverged, so nothing was saved: try a lower --learning_rate")


def check_for_collapse(probes: Iterable[Rated], counts: Counts, is_trial: bool) -> list[str]:
    """Returns the heads that are constant, where that is no failure."""
    probes = [rated for rated in probes if len(rated.logits) > 1]
    constant, reads_text = [], False
    for rated in probes:
        heads, logits, _ = rated
        levels, scores = choose_levels(logits, heads, rated.cut_points(counts)), expected_scores(logits, heads)
        constant += [head.name for head, each in zip(heads, levels.T, strict=True) if len(each.unique()) == 1]
        reads_text |= bool(scores.std(0).max() > _ROUNDING)
    if probes and len(constant) == sum(len(rated.heads) for rated in probes) and not (is_trial and reads_text):
        raise UselessModelError(
            "the model collapsed to a constant: it gives every post the same levels, so nothing was saved. "
            "Check that the labels vary, then try another --learning_rate or --seed, or more epochs or data"
        )
    return constant
