"""Keeping a few very large activations out of int8.

Some backbones, XLM-R among them, carry values twenty times the rest in a handful of channels. Scaled
to fit those, the other channels would be left a few steps each (Dettmers et al., LLM.int8()).
"""

import copy
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import nn

from kanjo.datasets_scripts.records import Record

OUTLIERS = 8
# A layer is split if that narrows its int8 range at least this many times.
_WORTHWHILE = 2.5


class _SplitLinear(nn.Module):
    """The same map, as a wide product that will be int8 plus a narrow one that stays fp32."""

    def __init__(self, linear: nn.Linear, channels: torch.Tensor) -> None:
        super().__init__()
        self.channels, self.bias = nn.Buffer(channels), linear.bias
        self.others = nn.Buffer(torch.ones(linear.in_features).index_fill(0, channels, 0))
        self.wide = nn.Buffer((linear.weight.detach() * self.others).T.contiguous())
        self.narrow = nn.Buffer(linear.weight.detach()[:, channels].T.contiguous())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        wide = (inputs * self.others) @ self.wide
        return (wide if self.bias is None else wide + self.bias) + inputs.index_select(-1, self.channels) @ self.narrow


def _input_peaks(analyze: Any, posts: Sequence[Record]) -> dict[str, torch.Tensor]:
    peaks: dict[str, torch.Tensor] = {}

    def note(name: str, layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[name] = torch.maximum(peak, peaks.get(name, peak))

    with ExitStack() as hooks:
        for name, layer in analyze.model.backbone.named_modules():
            if isinstance(layer, nn.Linear) and layer.in_features > OUTLIERS:
                hooks.enter_context(layer.register_forward_pre_hook(partial(note, name)))
        analyze(list(posts), batch_size=1)
    return peaks


def with_outliers_apart(analyze: Any, posts: Sequence[Record]) -> nn.Module:
    """A backbone that shares the model's weights. Outliers lie in the same channels for any text, so few posts do."""
    original = analyze.model.backbone
    backbone: Any = copy.deepcopy(original, {id(weights): weights for weights in original.parameters()})
    for name, peaks in _input_peaks(analyze, posts).items():
        largest, channels = peaks.topk(OUTLIERS + 1)
        if largest[0] > _WORTHWHILE * largest[-1]:
            backbone.set_submodule(name, _SplitLinear(backbone.get_submodule(name), channels[:-1]))
    return backbone  # type: ignore[no-any-return]
