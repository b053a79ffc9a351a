"""Finding aspect terms: a tag a character, and the best well-formed sequence of tags."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from .characters import (
    BEGIN,
    CHARACTER_BUCKETS,
    EDGE_KINDS,
    END,
    INSIDE,
    MAY_END_TERM,
    MAY_START_TERM,
    OUTSIDE,
    SCRIPT_BUCKETS,
    SINGLE,
    TAGS,
    spans_of_tags,
)
from .targets import MISSING
from .tokenization import Span

MOST_WIDTH = 128
# A term spans several characters, and at full weight their losses would drown out its rating.
TAGGING_WEIGHT = 0.2
_FORBIDDEN = -1e4
_CLOSED, _OPEN = [OUTSIDE, END, SINGLE], [BEGIN, INSIDE]
_TRANSITIONS = np.full((len(TAGS), len(TAGS)), -np.inf)
_TRANSITIONS[np.ix_(_CLOSED, [OUTSIDE, BEGIN, SINGLE])] = 0
_TRANSITIONS[np.ix_(_OPEN, [INSIDE, END])] = 0


class TermTagger(nn.Module):
    """Each character sees its token's state, itself, and its neighbours."""

    def __init__(self, width: int) -> None:
        super().__init__()
        inner = min(width, MOST_WIDTH)
        self.project = nn.Linear(width, inner)
        self.embeddings = nn.ModuleList(nn.Embedding(n, inner) for n in (CHARACTER_BUCKETS, SCRIPT_BUCKETS, EDGE_KINDS))
        self.convolutions = nn.ModuleList(nn.Linear(3 * inner, inner) for _ in range(2))
        self.classify = nn.Linear(inner, len(TAGS))
        for table in self.embeddings.parameters():
            nn.init.normal_(table, std=0.1)
        # Most characters are in no term. Starting from there spares the backbone a violent first step.
        nn.init.constant_(self.classify.bias[OUTSIDE], 3)

    def forward(self, character_states: torch.Tensor, characters: torch.Tensor) -> torch.Tensor:
        present = characters[..., :1] != MISSING
        *_, edges = features = characters[..., 1:].clamp(min=0).unbind(-1)
        hidden = self.project(character_states)
        for embedding, feature in zip(self.embeddings, features, strict=True):
            hidden = hidden + embedding(feature)
        for convolution in self.convolutions:
            # Zeroed padding keeps a post's last characters blind to the rest of the batch.
            padded = nn.functional.pad(hidden * present, (0, 0, 1, 1))
            neighbours = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=-1)
            hidden = hidden + nn.functional.gelu(convolution(neighbours))
        logits: torch.Tensor = self.classify(hidden).float()
        needs = edges.new_tensor([0, MAY_START_TERM, 0, MAY_END_TERM, MAY_START_TERM | MAY_END_TERM])
        return logits.masked_fill(edges[..., None] & needs != needs, _FORBIDDEN)


def tagging_loss(logits: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    """Summed over characters. A labelled edge that no term may have (a space, say) is passed over."""
    possible = logits.gather(-1, tags.clamp(min=0)[..., None])[..., 0] > _FORBIDDEN
    return TAGGING_WEIGHT * nn.functional.cross_entropy(
        logits.transpose(1, 2), tags.where(possible, MISSING), reduction="sum"
    )


def find_terms(logits: NDArray[np.floating[Any]], present: NDArray[np.bool_]) -> list[list[Span]]:
    """Viterbi decoding of a batch: every term that begins also ends."""
    posts, length = present.shape
    scores = np.zeros((posts, length + 1, len(TAGS)))
    scores[..., 1:] = -np.inf
    scores[:, :length][present] = logits[present]
    best = np.tile(_TRANSITIONS[OUTSIDE], (posts, 1)) + scores[:, 0]
    previous = np.zeros((length, posts, len(TAGS)), dtype=np.int64)
    for position in range(length):
        paths = best[:, :, None] + _TRANSITIONS
        previous[position] = paths.argmax(1)
        best = paths.max(1) + scores[:, position + 1]
    tags = np.full((posts, length + 1), OUTSIDE, dtype=np.int64)
    for position in reversed(range(length)):
        tags[:, position] = previous[position, np.arange(posts), tags[:, position + 1]]
    return [spans_of_tags(row) for row in tags]
