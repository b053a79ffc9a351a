"""The `history` fusion: what a writer's own labels say that their texts did not."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .history import EarlierPosts

# A writer's n labels weigh n / (n + 10) against the population's.
PRIOR_POSTS = 10

Batcher = Callable[[list[str], torch.device], Iterable[tuple[list[str], Any]]]
Rater = Callable[[Any], torch.Tensor]


def history_shift(observed: torch.Tensor, expected: torch.Tensor, population: torch.Tensor) -> torch.Tensor:
    """Bayes' rule for a change of base rates: log (how often the writer gave a level / how often the model would)."""
    prior = PRIOR_POSTS * population.clamp(min=1e-9)
    return torch.log((observed + prior) / (expected + prior))


class HistoryBatch:
    """The earlier posts of each post in a batch.

    It is no tensor, because only the model can rate those posts, and it should do so once a
    writer however many batches they appear in.
    """

    def __init__(self, earlier: Sequence[EarlierPosts], batcher: Batcher) -> None:
        self._earlier, self._batcher = earlier, batcher

    def to(self, *args: Any, **kwargs: Any) -> "HistoryBatch":
        return self

    def shift(self, rate: Rater, population: torch.Tensor) -> torch.Tensor:
        """What to add to the logits. `rate` gives a batch's probabilities for a writer who is not known."""
        unrated = {
            id(each.history): each.history for each in self._earlier if each.end and each.history.expected is None
        }
        rated: dict[str, NDArray[Any]] = {}
        for history in unrated.values():
            # A label that came with no text is set against the base rates.
            history.rated[""] = population.cpu().numpy()
        needed = {text: None for history in unrated.values() for text in history.texts if text not in history.rated}
        for texts, batch in self._batcher(list(needed), population.device):
            rated.update(zip(texts, rate(batch).cpu().numpy(), strict=True))
        for history in unrated.values():
            history.expect(rated)
        counts = np.zeros((2, len(self._earlier), *population.shape), dtype=np.float32)
        for index, each in enumerate(self._earlier):
            if each.end and each.history.expected:
                own = np.stack([each.history.observed.before(each), each.history.expected.before(each)])
                counts[:, index, : own.shape[1], : own.shape[2]] = own
        observed, expected = torch.from_numpy(counts).to(population.device)
        return history_shift(observed, expected, population)
