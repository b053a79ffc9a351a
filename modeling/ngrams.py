"""A post as its characters and pairs of them. A backbone tuned on a few thousand posts misses much that these say."""

import zlib

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from .targets import MISSING
from .text import text_key


def hash_ngrams(text: str, buckets: int) -> NDArray[np.int64]:
    key = text_key(text).lower()
    ngrams = {*key, *map(str.__add__, key, key[1:])}
    return np.array(sorted({zlib.crc32(ngram.encode()) % buckets for ngram in ngrams}), dtype=np.int64)


class NgramFeatures(nn.Module):
    """Each bucket that a post has, by its inverse document frequency, as a vector of length 1."""

    rarity: torch.Tensor

    def __init__(self, buckets: int) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.ones(buckets))

    def forward(self, ngrams: torch.Tensor) -> torch.Tensor:
        buckets = ngrams.clamp(min=0)
        values = nn.functional.normalize(self.rarity[buckets].float() * (ngrams != MISSING))
        return values.new_zeros(len(ngrams), len(self.rarity)).scatter_add_(1, buckets, values)
