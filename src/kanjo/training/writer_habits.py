"""Keeping a model from learning who wrote a post instead of what it says."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from kanjo.modeling.examples import Example
from kanjo.modeling.heads import level_frequencies
from kanjo.modeling.history_batch import history_shift


def add_label_offsets(examples: Sequence[Example], config: Any) -> None:
    """Give the loss each writer's habits for free, as a shift of the writer heads' logits.

    Some writers rate every emotion high, and some none. A model left to itself explains that by
    their vocabulary, which tells nothing about a new writer. Only a writer's other posts count.
    """
    heads = config.post_heads
    labels = torch.from_numpy(np.stack([example.arrays["labels"] for example in examples]))
    population = level_frequencies(heads, config.frequencies, labels)
    is_writers = torch.tensor([head.group == "writer" for head in heads])
    own = ((labels[..., None] == torch.arange(population.shape[-1])) & is_writers[:, None]).float()
    names = [
        f"writer {each.record['writer_id']}" if "writer_id" in each.record else str(n)
        for n, each in enumerate(examples)
    ]
    writers = torch.from_numpy(np.unique(names, return_inverse=True)[1])
    others = torch.zeros_like(own).index_add(0, writers, own)[writers] - own
    offsets = history_shift(others, others.sum(-1, keepdim=True) * population, population)
    for example, offset in zip(examples, offsets.numpy(), strict=True):
        example.arrays["label_offsets"] = offset


def without_label_offsets(example: Example) -> Example:
    """A training post that can share a batch with dev's."""
    return replace(example, arrays={name: each for name, each in example.arrays.items() if name != "label_offsets"})
