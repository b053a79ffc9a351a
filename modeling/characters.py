"""Character-level inputs. A term's edge may fall inside a token, so terms are found among characters."""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .text import graphemes
from .tokenization import Span

CHARACTER_BUCKETS = 4096
SCRIPT_BUCKETS = 256
STARTS_TOKEN, ENDS_TOKEN, MAY_START_TERM, MAY_END_TERM = 1, 2, 4, 8
EDGE_KINDS = 16
OUTSIDE, BEGIN, INSIDE, END, SINGLE = TAGS = range(5)


@lru_cache(maxsize=2**14)
def _identify(character: str) -> tuple[int, int]:
    """A bucket for the character, and one for its script (kanji, katakana, digit...)."""
    folded = unicodedata.normalize("NFKC", character)[0]
    script = unicodedata.category(folded) + unicodedata.name(folded, "").partition(" ")[0]
    return ord(folded) % CHARACTER_BUCKETS, zlib.crc32(script.encode()) % SCRIPT_BUCKETS


def character_tokens(length: int, token_spans: Sequence[Span]) -> NDArray[np.int64]:
    """The token that each character is read through: the last one over it, or else the one before."""
    tokens = np.zeros(length, dtype=np.int64)
    for index, (start, end) in enumerate(token_spans):
        tokens[start:end] = index
    return np.maximum.accumulate(tokens)


def describe_characters(text: str, token_spans: Sequence[Span], token_places: Sequence[int]) -> NDArray[np.int64]:
    """A row a character: its token's place among the post's states, its two buckets, and its edge flags."""
    rows = np.zeros((len(text), 4), dtype=np.int64)
    if not text:
        return rows
    rows[:, 0] = np.array(token_places or [0])[character_tokens(len(text), token_spans)]
    rows[:, 1:3] = [_identify(character) for character in text]
    tokens = [(start, end) for start, end in token_spans if start < end]
    visible = [(start, end) for start, end in graphemes(text) if not text[start].isspace()]
    for spans, opens, closes in ((tokens, STARTS_TOKEN, ENDS_TOKEN), (visible, MAY_START_TERM, MAY_END_TERM)):
        rows[[start for start, _ in spans], 3] |= opens
        rows[[end - 1 for _, end in spans], 3] |= closes
    return rows


def tag_characters(length: int, spans: Iterable[Span]) -> NDArray[np.int64]:
    """The tags that spell `spans`. Of two that overlap, the first is kept."""
    tags = np.full(length, OUTSIDE, dtype=np.int64)
    for start, end in spans:
        if end <= length and not tags[start:end].any():
            tags[start:end] = [SINGLE] if end - start == 1 else [BEGIN, *[INSIDE] * (end - start - 2), END]
    return tags


def spans_of_tags(tags: NDArray[np.int64]) -> list[Span]:
    starts = np.flatnonzero((tags == BEGIN) | (tags == SINGLE))
    ends = np.flatnonzero((tags == END) | (tags == SINGLE)) + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
