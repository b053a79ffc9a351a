"""The small, smooth fits that follow training."""

from collections.abc import Callable, Sequence

import torch


def minimise(loss_of: Callable[[torch.Tensor], torch.Tensor], shape: Sequence[int]) -> torch.Tensor:
    """By L-BFGS, from zero."""
    values = torch.zeros(*shape, requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=30, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = loss_of(values)
        total.backward()
        return total

    optimizer.step(loss)
    return values.detach()
