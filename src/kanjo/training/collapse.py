"""Telling a model that has learnt something from one that gives every post the same answer."""

import logging
from collections.abc import Iterable

from kanjo.modeling.errors import InputError
from kanjo.modeling.heads import PerHead, choose_levels, expected_scores

from .dev_metrics import Rated

logger = logging.getLogger(__name__)

# Fewer posts than this can share a level by chance, so training posts make up the number.
PROBE_POSTS = 100
# A run that its user stopped before this many steps is a trial of the command, and need not have learnt yet.
TRIAL_STEPS = 100
_ROUNDING = 1e-5


class UselessModelError(InputError):
    """Training ended in a model that is not worth saving."""


def check_for_collapse(probes: Iterable[Rated], cut_points: PerHead, is_trial: bool) -> None:
    probes = [rated for rated in probes if len(rated.logits) > 1]
    constant, reads_text = [], False
    for heads, logits, _ in probes:
        levels, scores = choose_levels(logits, heads, cut_points), expected_scores(logits, heads)
        constant += [head.name for head, each in zip(heads, levels.T, strict=True) if len(each.unique()) == 1]
        reads_text |= bool(scores.std(0).max() > _ROUNDING)
    if probes and len(constant) == sum(len(rated.heads) for rated in probes) and not (is_trial and reads_text):
        raise UselessModelError(
            "the model collapsed to a constant: it gives every post the same levels, so nothing was saved. "
            "Check that the labels vary, then try another --learning_rate or --seed, or more epochs or data"
        )
    if constant:
        logger.warning("Every post that was tried gets one and the same level for %s", ", ".join(constant))
