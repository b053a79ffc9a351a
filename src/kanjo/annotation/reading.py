"""Files as posts to annotate, and as annotators' answers to compare."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kanjo.datasets_scripts.cells import read_nested, read_text
from kanjo.datasets_scripts.columns import ReadOptions, check_mapping_was_used, header_test
from kanjo.datasets_scripts.merging import merge_spans
from kanjo.datasets_scripts.records import ALL_FIELDS, Record, RecordParser
from kanjo.datasets_scripts.sources import load_source
from kanjo.datasets_scripts.tables import Row, is_blank, is_database, local_file, read_table
from kanjo.modeling.errors import InputError, located
from kanjo.modeling.text import check_limits, text_key

from .store import AnnotatedPost, Store

logger = logging.getLogger(__name__)


def posts_to_annotate(name: str, options: ReadOptions) -> list[Record]:
    source = load_source(name, options)
    with located(name):
        check_mapping_was_used(source.headers, options)
    records = [record for record in source.records if text_key(record["text"])]
    if not records:
        raise InputError(f"{name}: no row has a text")
    for record in records:
        with located(record["origin"]):
            check_limits(record["text"])
    if any(record.get("aspects") for record in records):
        logger.info("%s has aspects of its own. They are neither shown nor exported.", name)
    # An export is handed around, so writers' profiles and histories stay out of it.
    left_out = ("origin", "aspects", "personality", "history")
    return [{key: value for key, value in record.items() if key not in left_out} for record in records]


def _answers_in(name: str, path: Path, options: ReadOptions) -> Iterator[tuple[str, Record]]:
    """Each row's annotator and record. A row of an export holds several annotators'."""
    parse = RecordParser(name, options, (*ALL_FIELDS, "annotator", "annotations"))
    with located(name):
        rows = list(read_table(path, header_test("text", options), options.encoding, options.sheet).rows)
    for row in rows:
        record, fields = parse(row), parse.layout(tuple(row.cells))[0].fields
        cells: dict[str, Any] = {field: row.cells[header] for field, header in fields.items()}
        if not is_blank(cells.get("annotations")):
            with located(record["origin"]):
                if not isinstance(annotations := read_nested(cells["annotations"]), Mapping):
                    raise InputError("`annotations` holds each annotator's aspects by name")
            for annotator, aspects in annotations.items():
                yield (
                    annotator,
                    parse(Row(row.number, {fields["text"]: record["text"], "aspects": aspects}))
                    | {key: record[key] for key in ("id", "writer_id") if key in record},
                )
        elif "annotator" in cells and is_blank(cells["annotator"]) and record.get("aspects"):
            raise InputError(f"{record['origin']}: the row names no annotator")
        else:
            yield read_text(cells.get("annotator", name)).strip(), record
    with located(name):
        check_mapping_was_used(parse.headers, options)
    parse.report()


def read_annotations(names: Sequence[str], options: ReadOptions) -> list[AnnotatedPost]:
    """From databases, exports, tables with an `annotator` column, or a file an annotator."""
    answers: list[tuple[str, Record]] = []
    for name in names:
        with local_file(name) as path:
            if is_database(path):
                for record, annotations in Store(path).annotated_posts():
                    answers += [(annotator, {**record, "aspects": each}) for annotator, each in annotations.items()]
            else:
                answers += _answers_in(name, path, options)
    answers = [(annotator, record) for annotator, record in answers if annotator and "aspects" in record]
    # Ids tell two posts of the same text apart, where every answer has one.
    has_ids = all("id" in record for _, record in answers)
    posts: dict[tuple[Any, str], AnnotatedPost] = {}
    for annotator, record in answers:
        post = posts.setdefault((has_ids and record["id"], record["text"].rstrip()), AnnotatedPost(record, {}))
        post.annotations[annotator] = merge_spans([*post.annotations.get(annotator, ()), *record["aspects"]], Counter())
    return list(posts.values())
