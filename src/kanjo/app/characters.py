"""A post as the buttons that an annotator clicks."""

import threading
from functools import cache
from typing import Any

import fugashi
import unidic_lite

from kanjo.modeling.text import clean_text, graphemes

_NOUNS = ("名詞", "代名詞")
# The tagger's next call overwrites the words of the last.
_LOCK = threading.Lock()


@cache
def _tagger() -> Any:
    return fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')


def _noun_places(text: str) -> set[int]:
    clean = clean_text(text)
    with _LOCK:
        words = [(word.surface, word.feature.pos1) for word in _tagger()(clean.text)]
    places: set[int] = set()
    end = 0
    for surface, part_of_speech in words:
        # The tagger drops white space.
        start = clean.text.index(surface, end)
        end = start + len(surface)
        if part_of_speech in _NOUNS:
            places.update(clean.positions[start:end])
    return places


def describe_buttons(text: str) -> list[dict[str, Any]]:
    """Offsets are worked out here because JavaScript counts UTF-16 units, not code points."""
    nouns = _noun_places(text)
    return [
        {"text": text[start:end], "start": start, "end": end, "noun": start in nouns} for start, end in graphemes(text)
    ]
