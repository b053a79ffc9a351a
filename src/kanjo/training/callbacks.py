"""What kanjo adds to the stock Trainer."""

from typing import Any

import torch
from transformers import TrainerCallback


class SeedEachEpoch(TrainerCallback):
    """Grouping by length shuffles with the global generator, which each process has used differently.

    Seeding it by epoch gives every process, and a resumed run, the same order of batches.
    """

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        seed = args.seed if args.data_seed is None else args.data_seed
        torch.manual_seed(seed * 1000 + int(state.epoch or 0))
