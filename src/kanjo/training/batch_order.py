"""The order of an epoch: batches of like length, in random order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch.utils.data import Dataset
from transformers import TrainerCallback

from kanjo.modeling.examples import Example

# Sorting within pools, not over everything, gives each epoch other batches.
POOL_BATCHES = 50


class GroupedByLength(Dataset[Example], TrainerCallback):
    """A dataset to be read in sequence, and the callback that reorders it for each epoch.

    The Trainer's own grouping runs from long posts to short ones, which biases a model toward
    whatever short posts say, and it shuffles with a generator that differs between processes.
    """

    def __init__(self, examples: Sequence[Example], batch_size: int, seed: int) -> None:
        self._examples, self._batch_size, self._seed = examples, batch_size, seed
        self._lengths = np.array([example.length for example in examples])
        self._order = np.arange(len(examples))

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, index: int) -> Example:
        return self._examples[int(self._order[index])]

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        generator = np.random.default_rng([self._seed, int(state.epoch or 0)])
        shuffled, pool = generator.permutation(len(self)), POOL_BATCHES * self._batch_size
        whole = len(self) - len(self) % self._batch_size
        by_length = shuffled[np.lexsort((self._lengths[shuffled[:whole]], np.arange(whole) // pool))]
        batches = generator.permutation(by_length.reshape(-1, self._batch_size))
        self._order = np.concatenate([batches.ravel(), shuffled[whole:]])
