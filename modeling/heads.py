"""From a feature vector to logits, a loss, scores and levels, for many targets at once.

Logits are `[..., heads, levels]`. A head with a shorter scale has its spare levels ruled out.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

from .targets import MISSING, Head

_RULED_OUT = -1e4
PerHead = Mapping[str, Sequence[float]]


def _table(heads: Sequence[Head], rows: Sequence[Sequence[float]], fill: float, like: torch.Tensor) -> torch.Tensor:
    """Built from the config at each call: a non-persistent buffer would be garbage after loading."""
    width = max(head.size for head in heads)
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], device=like.device, dtype=torch.float32)


def level_frequencies(heads: Sequence[Head], frequencies: PerHead, like: torch.Tensor) -> torch.Tensor:
    return _table(heads, [frequencies.get(head.name, [1 / head.size] * head.size) for head in heads], 0, like)


def rule_out_spare_levels(logits: torch.Tensor, heads: Sequence[Head]) -> torch.Tensor:
    return logits + _table(heads, [[0] * head.size for head in heads], _RULED_OUT, logits)


class IntensityHeads(nn.Module):
    """`softmax` is the papers' y = softmax(Wh + b).

    `ordinal` is the adjacent-category model: one latent intensity z a target tilts the training
    frequencies, logit_k = log frequency_k + b_k + z (k - mean) / sd. The probabilities can only
    move up or down the scale together, and z = 0 is already the base rate.
    """

    def __init__(self, width: int, heads: Sequence[Head], kind: str) -> None:
        super().__init__()
        levels = max(head.size for head in heads)
        self.heads, self.ordinal = heads, kind == "ordinal"
        self.dropout = nn.Dropout(0.1)
        self.linear = nn.Linear(width, len(heads) * (1 if self.ordinal else levels), bias=self.ordinal)
        self.bias = nn.Parameter(torch.zeros(len(heads), levels))
        for parameter in self.linear.parameters():
            nn.init.normal_(parameter, std=0.01)

    def forward(self, features: torch.Tensor, frequencies: PerHead) -> torch.Tensor:
        # bf16 has three digits, too few for a score that is compared with a cut point.
        with torch.autocast(features.device.type, enabled=False):
            logits: torch.Tensor = (
                self.linear(self.dropout(features).to(self.bias.dtype)).float().unflatten(-1, (len(self.heads), -1))
            )
        if not self.ordinal:
            return rule_out_spare_levels(logits + self.bias, self.heads)
        base, tilt = self.ordinal_terms(frequencies)
        return base + logits * tilt

    def ordinal_terms(self, frequencies: PerHead) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits at z = 0, and what each unit of z adds to them."""
        prior = level_frequencies(self.heads, frequencies, self.bias)
        steps = torch.arange(prior.shape[-1], device=prior.device)
        centred = steps - (prior * steps).sum(-1, keepdim=True)
        deviation = (prior * centred**2).sum(-1, keepdim=True).sqrt()
        return rule_out_spare_levels(prior.clamp(min=1e-9).log() + self.bias, self.heads), centred / deviation


def intensity_loss(logits: torch.Tensor, labels: torch.Tensor, offsets: torch.Tensor | None = None) -> torch.Tensor:
    """Cross-entropy summed over the labels that are there.

    A label counts from the bottom of its scale. A fraction, such as the readers' mean, is
    shared between the two levels around it. `MISSING` is far from every level, so it adds nothing.
    `offsets` are the part of the logits that the model is not to learn.
    """
    steps = torch.arange(logits.shape[-1], device=logits.device)
    weights = (1 - (labels[..., None] - steps).abs()).clamp(min=0)
    return -(weights * (logits if offsets is None else logits + offsets).log_softmax(-1)).sum()


def expected_scores(logits: torch.Tensor, heads: Sequence[Head]) -> torch.Tensor:
    values = _table(heads, [range(head.low, head.high + 1) for head in heads], 0, logits)
    return (logits.softmax(-1) * values).sum(-1)


def choose_levels(logits: torch.Tensor, heads: Sequence[Head], cut_points: PerHead) -> torch.Tensor:
    """Each head's level: how many of its cut points the score passes, or the likeliest if it has none."""
    cuts = _table(heads, [cut_points.get(head.name, ()) for head in heads], torch.inf, logits)
    passed = (expected_scores(logits.detach(), heads)[..., None] > cuts).sum(-1)
    lows = torch.tensor([head.low for head in heads], device=logits.device)
    return lows + torch.where(cuts[:, 0].isfinite(), passed, logits.argmax(-1))


def scatter_aspects(values: torch.Tensor, spans: torch.Tensor) -> torch.Tensor:
    """Lay out one row an aspect as `[posts, aspects, ...]`."""
    laid_out = values.new_zeros((*spans.shape[:2], *values.shape[1:]))
    laid_out[spans[..., 0] != MISSING] = values
    return laid_out
