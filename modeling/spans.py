"""Aspects as spans of the user's text."""

import re
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from .errors import InputError


def locate_aspect(text: str, aspect: Any) -> list[tuple[int, int]]:
    """The span that `aspect` names, or every occurrence of a term given with no offsets."""
    if isinstance(aspect, str):
        aspect = {"term": aspect}
    if not isinstance(aspect, Mapping):
        raise InputError(f"an aspect is a term, or an object with `term` or `start` and `end`, not {aspect!r}")
    term, start, end = aspect.get("term"), aspect.get("start"), aspect.get("end")
    if term is not None and not isinstance(term, str):
        raise InputError(f"the aspect term {term!r} is not text")
    if start is None and end is None:
        if not term:
            raise InputError("an aspect needs a `term`, or `start` and `end`")
        if term not in text:
            raise InputError(f"the aspect term {term!r} does not occur in the text")
        return [match.span() for match in re.finditer(re.escape(term), text)]
    if end is None and term and isinstance(start, Integral):
        end = int(start) + len(term)
    if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) < int(end) <= len(text)):
        raise InputError(f"the aspect span {start!r}..{end!r} is not inside the text's {len(text)} characters")
    span = int(start), int(end)
    if term is not None and (found := text[span[0] : span[1]]) != term:
        raise InputError(f"the aspect span {start}..{end} reads {found!r}, not its term {term!r}")
    return [span]
