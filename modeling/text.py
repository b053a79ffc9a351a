"""Text normalisation: what a model reads, and when two posts count as the same."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import regex

from .errors import InputError

MAX_CHARACTERS = 100_000
MAX_GIVEN_ASPECTS = 2_000

# Control characters carry no meaning, and MeCab stops reading at a NUL. CRLF thus reads as LF.
_DROPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]|\r(?=\n)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_GRAPHEME = regex.compile(r"\X")


class CleanText(NamedTuple):
    """Text that is safe for any tokenizer, with each character's position in the user's own."""

    text: str
    positions: Sequence[int]

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of the user's text here. One made only of dropped characters takes a neighbour."""
        first = min(bisect_left(self.positions, start), max(len(self.text) - 1, 0))
        return first, max(bisect_left(self.positions, end), first + 1)

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        return self.positions[start], self.positions[end - 1] + 1


def exceeded_limit(text: str, aspects: int = 0) -> str | None:
    if len(text) > MAX_CHARACTERS:
        return f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
    if aspects > MAX_GIVEN_ASPECTS:
        return f"the post is given {aspects:,} aspects, and the limit is {MAX_GIVEN_ASPECTS:,}"
    return None


def check_limits(text: str, aspects: int = 0) -> None:
    if problem := exceeded_limit(text, aspects):
        raise InputError(problem)


def clean_text(original: str) -> CleanText:
    """Drop control characters and outer white space, and replace lone surrogates."""
    text = _SURROGATE.sub("\ufffd", original)
    positions: Sequence[int] = range(len(text))
    if dropped := {match.start() for match in _DROPPED.finditer(text)}:
        positions = [position for position in positions if position not in dropped]
        text = _DROPPED.sub("", text)
    start = len(text) - len(text.lstrip())
    text = text.strip()
    return CleanText(text, positions[start : start + len(text)])


def graphemes(text: str) -> list[tuple[int, int]]:
    """The spans of what a reader sees as one character: an emoji sequence, or a kana with its mark."""
    return [match.span() for match in _GRAPHEME.finditer(text)]


def text_key(text: str) -> str:
    """Equal for copies of a post that differ only in character width or white space."""
    return "".join(unicodedata.normalize("NFKC", clean_text(text).text).split())
