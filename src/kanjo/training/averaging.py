"""The mean of the weights over a run's second half, which fits the training writers less closely than the last do."""

from typing import Any

import torch
from transformers import TrainerCallback

_EVERY_STEPS = 10
_KEY = "kanjo_mean"


class WeightAveraging(TrainerCallback):
    """The mean lives in the optimizer's state, so that checkpoints carry it and a resumed run goes on with it."""

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        count, remainder = divmod(state.global_step - state.max_steps // 2, _EVERY_STEPS)
        if count > 0 and not remainder:
            for weights, own in kwargs["optimizer"].state.items():
                if _KEY not in own:
                    own[_KEY] = weights.clone()
                own[_KEY].lerp_(weights, 1 / count)


@torch.no_grad()
def swap_with_mean(optimizer: Any) -> bool:
    """Exchange the model's weights and their mean, if the run got far enough to have one."""
    pairs = [(weights, own[_KEY]) for weights, own in optimizer.state.items() if _KEY in own]
    for weights, mean in pairs:
        held = weights.clone()
        weights.copy_(mean)
        mean.copy_(held)
    return bool(pairs)
