"""Several annotators' answers as one record to train on (the rule is in docs/annotation.md)."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from kanjo.datasets_scripts.json_rows import json_line
from kanjo.datasets_scripts.records import Record
from kanjo.modeling.errors import InputError

from .answers import SOURCES, span_of
from .store import AnnotatedPost

Marks = dict[tuple[int, int], dict[str, Record]]


def marks_by_span(annotations: Mapping[str, Sequence[Record]]) -> Marks:
    """For each span, the aspect of each annotator who marked it."""
    marks: Marks = {}
    for annotator, aspects in annotations.items():
        for aspect in aspects:
            marks.setdefault(span_of(aspect), {})[annotator] = aspect
    return marks


def _merge_marks(marks: Mapping[str, Record]) -> Record:
    first, *_ = aspects = list(marks.values())
    return {
        **first,
        # A median between two levels goes to the one nearer 0.
        "labels": {target: int(median(each["labels"][target] for each in aspects)) for target in first["labels"]},
        "source": max((each["source"] for each in aspects), key=SOURCES.index),
        "annotators": list(marks),
    }


def merge_annotators(annotations: Mapping[str, Sequence[Record]]) -> list[Record]:
    marks = {span: each for span, each in marks_by_span(annotations).items() if 2 * len(each) >= len(annotations)}
    kept: list[tuple[int, int]] = []
    for start, end in sorted(marks, key=lambda span: (-len(marks[span]), span[0] - span[1], span)):
        # Two spans that one person marked are two aspects. Otherwise an overlap is a dispute over one's edges.
        overlapping = (other for other in kept if other[0] < end and start < other[1])
        if all(marks[other].keys() & marks[start, end].keys() for other in overlapping):
            kept.append((start, end))
    return [_merge_marks(marks[span]) for span in sorted(kept)]


def export_records(posts: Iterable[AnnotatedPost], annotator: str | None = None) -> bytes:
    """JSON Lines of the answered posts: everyone's answers merged, or those of `annotator` alone."""
    lines = []
    for record, annotations in posts:
        if chosen := {name: each for name, each in annotations.items() if annotator in (None, name)}:
            lines.append(json_line({**record, "aspects": merge_annotators(chosen), "annotations": chosen}))
    if not lines:
        raise InputError(f"{annotator} has answered no post" if annotator else "no post has been answered yet")
    return b"".join(lines)
