"""A post made ready for a model, and the padding of several into a batch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import BatchFeature

from .history import EarlierPosts
from .targets import MISSING
from .text import CleanText
from .tokenization import Span
from .windows import Windows

# CPU kernels are compiled and kept for each new shape. So rows have 8 widths between one power of 2 and the next.
WIDTHS_AN_OCTAVE = 8
# A CPU is fastest while the activations fit its cache, and a GPU wants to be filled.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 32768


class Pair(NamedTuple):
    """A backbone row for one aspect. `focus` marks the term's tokens, or an answer's digits."""

    input_ids: list[int]
    token_type_ids: list[int]
    focus: list[bool]


@dataclass
class Example:
    """`spans` are the given aspects in the user's own text. `arrays` are model inputs, by name."""

    record: Mapping[str, Any]
    clean: CleanText
    windows: Windows | None = None
    pairs: list[Pair] | None = None
    spans: list[Span] | None = None
    earlier: EarlierPosts | None = None
    personalized: bool | None = None
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def rows(self) -> list[list[int]]:
        """Every row that the backbone reads for this post."""
        return [*(self.windows.rows if self.windows else ()), *(pair.input_ids for pair in self.pairs or ())]

    @property
    def length(self) -> int:
        return max(map(len, self.rows), default=1)


class Batch(BatchFeature):
    """A model's inputs. `examples` rides along for `decode`, and is no input itself."""

    examples: Sequence[Example]


def plan_batches(
    examples: Sequence[Example], device: torch.device, most_posts: int | None = None, most_tokens: int | None = None
) -> Iterator[list[int]]:
    """Indices of posts of like length, so that little is spent on padding."""
    most_tokens = most_tokens or (CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS)
    batch: list[int] = []
    rows = 0
    for length, index in sorted((example.length, index) for index, example in enumerate(examples)):
        own_rows = max(len(examples[index].rows), 1)
        if batch and ((rows + own_rows) * length > most_tokens or len(batch) == most_posts):
            yield batch
            batch, rows = [], 0
        batch.append(index)
        rows += own_rows
    if batch:
        yield batch


def _pad(rows: Sequence[Any], fill: int, width: int | None = None, left: bool = False) -> torch.Tensor:
    arrays = [np.asarray(row) for row in rows]
    if not arrays or arrays[0].ndim == 0:
        return torch.from_numpy(np.array(arrays))
    width = width or max(1, *map(len, arrays))
    padded = np.full((len(arrays), width, *arrays[0].shape[1:]), fill, dtype=arrays[0].dtype)
    for target, array in zip(padded, arrays, strict=True):
        target[slice(width - len(array), None) if left else slice(len(array))] = array
    return torch.from_numpy(padded)


def _pad_rows(rows: Sequence[list[int]], window: int, left: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask. Masked out, any id will do for padding, even with no pad token."""
    longest = max(map(len, rows), default=1)
    step = max(2 ** (longest.bit_length() - 1) // WIDTHS_AN_OCTAVE, 1)
    width = min(-(-longest // step) * step, max(window, longest))
    return _pad(rows, 0, width, left), _pad([[1] * len(row) for row in rows], 0, width, left)


def collate(examples: Sequence[Example], window: int, pad_pairs_left: bool) -> Batch:
    inputs = {name: _pad([example.arrays[name] for example in examples], MISSING) for name in examples[0].arrays}
    if posts := [example.windows for example in examples if example.windows]:
        inputs["input_ids"], inputs["attention_mask"] = _pad_rows([row for post in posts for row in post.rows], window)
        width = inputs["input_ids"].shape[1]
        first_rows = np.cumsum([0, *(len(post.rows) for post in posts)])
        places = [
            np.array(post.kept) @ (width, 1) + first * width for post, first in zip(posts, first_rows, strict=False)
        ]
        inputs["token_index"] = _pad(places, MISSING)
    if examples[0].pairs is not None:
        pairs = [pair for example in examples for pair in example.pairs or ()]
        ids, mask = _pad_rows([pair.input_ids for pair in pairs], window, pad_pairs_left)
        inputs["pair_input_ids"], inputs["pair_attention_mask"] = ids, mask
        inputs["pair_token_type_ids"] = _pad([pair.token_type_ids for pair in pairs], 0, ids.shape[-1], pad_pairs_left)
        inputs["pair_focus_mask"] = _pad([pair.focus for pair in pairs], 0, ids.shape[-1], pad_pairs_left)
    batch = Batch(inputs)
    batch.examples = examples
    return batch
