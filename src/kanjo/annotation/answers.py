"""One annotator's answer for one post, and where each of its labels came from."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.errors import InputError, located
from kanjo.modeling.spans import locate_aspect
from kanjo.modeling.targets import DEFAULT_SCALES, check_level
from kanjo.modeling.text import check_limits, graphemes

# From most to least a person's own work.
SOURCES = ("scratch", "edited", "accepted")


class Answer(TypedDict):
    """`no_aspects` says that the post has none. `dismissed` lists the suggestions that were turned down."""

    aspects: list[Record]
    no_aspects: bool
    dismissed: list[int]


def blank_answer() -> Answer:
    return {"aspects": [], "no_aspects": False, "dismissed": []}


def is_answered(answer: Answer) -> bool:
    return bool(answer["aspects"]) or answer["no_aspects"]


def span_of(aspect: Mapping[str, Any]) -> tuple[int, int]:
    return aspect["start"], aspect["end"]


def _source(aspect: Record, suggestion: Record | None) -> str:
    if suggestion is None:
        return "scratch"
    unchanged = span_of(aspect) == span_of(suggestion) and suggestion["labels"].items() <= aspect["labels"].items()
    return "accepted" if unchanged else "edited"


def _check_aspect(given: Any, text: str, edges: set[int], suggestions: Sequence[Record]) -> Record:
    if not isinstance(given, Mapping) or given.get("start") is None or given.get("end") is None:
        raise InputError("an aspect needs a span")
    ((start, end),) = locate_aspect(text, given)
    if not {start, end} <= edges or not text[start:end].strip():
        raise InputError(f"the span {start}..{end} splits a character, or holds only white space")
    labels = given.get("labels")
    if not isinstance(labels, Mapping) or labels.get("polarity") is None:
        raise InputError("an aspect needs a polarity")
    if unknown := labels.keys() - DEFAULT_SCALES.keys():
        raise InputError(f"{min(unknown)} is no emotion")
    aspect: Record = {"term": text[start:end], "start": start, "end": end, "labels": {}}
    for target, scale in DEFAULT_SCALES.items():
        with located(target):
            aspect["labels"][target] = check_level(labels.get(target), scale)
    # A suggested span that is dismissed and then marked again is still no work from scratch.
    places = range(len(suggestions))
    place = next((n for n in places if span_of(suggestions[n]) == (start, end)), None)
    if place is None:
        place = next((n for n in places if n == given.get("suggestion")), None)
    return {**aspect, "suggestion": place, "source": _source(aspect, None if place is None else suggestions[place])}


def check_answer(given: Any, text: str, suggestions: Sequence[Record]) -> Answer:
    """The answer as it is stored. `suggestions` are those that this annotator was shown."""
    if not isinstance(given, Mapping) or not all(isinstance(given.get(key), list) for key in ("aspects", "dismissed")):
        raise InputError("an answer holds the lists `aspects` and `dismissed`")
    check_limits(text, len(given["aspects"]))
    edges = {edge for span in graphemes(text) for edge in span}
    aspects = sorted((_check_aspect(each, text, edges, suggestions) for each in given["aspects"]), key=span_of)
    if len(set(map(span_of, aspects))) < len(aspects):
        raise InputError("a span is labelled twice")
    if aspects and given.get("no_aspects"):
        raise InputError("a post with no aspects cannot have any")
    dismissed = [place for place in range(len(suggestions)) if place in given["dismissed"]]
    return {"aspects": aspects, "no_aspects": bool(given.get("no_aspects")), "dismissed": dismissed}
