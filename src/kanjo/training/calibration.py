"""Making the heads' probabilities fit dev. The corrections go into the weights, so a checkpoint needs nothing more."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from kanjo.evaluation.kappa import correlation
from kanjo.modeling.heads import IntensityHeads, PerHead, expected_scores, intensity_loss
from kanjo.modeling.targets import MISSING, Head

from .dev_metrics import Rated
from .minimising import minimise

# The prior standard deviation of a correction's logarithm: a handful of dev posts moves nothing far.
_PRIOR_SPREAD = 0.3
_SPREAD_FOR_ONE_WRITER = 0.02
# What cross-validation gives n-grams beside a backbone.
_USUAL_TRUST = 0.5


def _fit_factors(
    spreads: torch.Tensor, logits_for: Callable[[torch.Tensor], torch.Tensor], rated: Rated
) -> torch.Tensor:
    """The positive factors under which dev's labels are likeliest, one for each of the priors' `spreads`."""

    def loss(deviates: torch.Tensor) -> torch.Tensor:
        misfit = intensity_loss(logits_for((spreads * deviates).exp()), rated.labels)
        return (misfit + deviates.square().sum() / 2) / max(len(rated.labels), 1)

    return (spreads * minimise(loss, spreads.shape)).exp()


def _fit_of(logits: torch.Tensor, rated: Rated, rows: Sequence[int]) -> float:
    scores, labelled = expected_scores(logits, rated.heads), rated.labels != MISSING
    pairs = [(scores[labelled[:, row], row], rated.labels[labelled[:, row], row]) for row in rows]
    return float(np.nansum([correlation(*pair) for pair in pairs if len(pair[0])]))


@torch.no_grad()
def lean_on_readers(layer: IntensityHeads, frequencies: PerHead, rated: Rated) -> Rated:
    """Average each writer head with the reader's head for the same target, unless dev is the worse for it.

    Writers' labels are one person's each, so their heads learn those people's habits. The readers'
    heads have learnt the text alone, and carry over better to a new writer.
    """
    heads = list(rated.heads)
    rows = [row for row, head in enumerate(heads) if head.group == "writer" and head._replace(group="reader") in heads]
    mixing = torch.eye(len(heads))
    for row in rows:
        mixing[row, [row, heads.index(heads[row]._replace(group="reader"))]] = 0.5
    base, tilt = layer.ordinal_terms(frequencies)
    mixed = base + (_intensities(rated.logits, base, tilt) @ mixing.T)[..., None] * tilt
    if _fit_of(mixed, rated, rows) <= _fit_of(rated.logits, rated, rows):
        return rated
    for weights in layer.linear.parameters():
        weights.copy_(mixing @ weights)
    return rated._replace(logits=mixed)


def _intensities(logits: torch.Tensor, base: torch.Tensor, tilt: torch.Tensor) -> torch.Tensor:
    return ((logits - base)[..., :2].diff() / tilt[:, :2].diff())[..., 0]


def _families(heads: Sequence[Head]) -> torch.Tensor:
    """Heads of one view and scale share their corrections, since a rare emotion has too few labels for its own."""
    kinds = [(head.group, head.low, head.high) for head in heads]
    return torch.tensor([kinds.index(kind) for kind in kinds])


def weigh_second_opinion(rated: Rated, base: torch.Tensor, opinion: torch.Tensor) -> torch.Tensor:
    """For each ordinal head, how much of another model's logits to add to its own. Both are counted from `base`."""
    families = _families(rated.heads)

    def logits_for(factors: torch.Tensor) -> torch.Tensor:
        slope, trust = factors[:, families, None]
        logits: torch.Tensor = base + slope * (rated.logits - base + trust * _USUAL_TRUST * opinion)
        return logits

    factors = _fit_factors(torch.full([2, len(families)], _PRIOR_SPREAD), logits_for, rated)
    return _USUAL_TRUST * factors[1, families]


def calibrate(layer: Any, frequencies: PerHead, rated: Rated, new_writers: int = 0) -> Rated:
    """A temperature, and for ordinal heads another factor for the intensity. Neither changes how posts rank in it.

    `new_writers` counts dev's writers who are not in train.
    """
    if not getattr(layer, "ordinal", False):
        sharpness = _fit_factors(torch.tensor([_PRIOR_SPREAD]), lambda factor: rated.logits * factor, rated)
        for weights in layer.parameters():
            weights.data *= sharpness
        return rated._replace(logits=rated.logits * sharpness)
    families = _families(rated.heads)
    base, tilt = (term.detach() for term in layer.ordinal_terms(frequencies))
    from_text = _intensities(rated.logits, base, tilt)[..., None] * tilt

    def logits_for(factors: torch.Tensor) -> torch.Tensor:
        sharpness, slope = factors[:, families, None]
        logits: torch.Tensor = sharpness * base + slope * from_text
        return logits

    spreads = torch.full([2, len(families)], _PRIOR_SPREAD)
    if new_writers:
        # How peaked a few writers' labels are is their habit, however many posts show it.
        is_writers = torch.tensor([head.group == "writer" for head in rated.heads])
        spreads[0, is_writers] = min(_SPREAD_FOR_ONE_WRITER * new_writers**0.5, _PRIOR_SPREAD)
    factors = _fit_factors(spreads, logits_for, rated)
    sharpness, slope = factors[:, families, None]
    is_level = torch.arange(base.shape[-1]) < torch.tensor([[head.size] for head in rated.heads])
    layer.bias.data += (sharpness - 1) * base * is_level
    layer.linear.weight.data *= slope
    layer.linear.bias.data *= slope[:, 0]
    return rated._replace(logits=logits_for(factors))
