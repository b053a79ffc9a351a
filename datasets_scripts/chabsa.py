"""chABSA's files: one JSON document a financial report."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kanjo.modeling.errors import InputError

from .tables import Row

_POLARITIES = {"negative": -1, "neutral": 0, "positive": 1}


def is_report(cells: Mapping[str, Any]) -> bool:
    return "header" in cells and "sentences" in cells


def expand_reports(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        yield from _sentence_rows(row.cells) if is_report(row.cells) else [row]


def _sentence_rows(report: Mapping[str, Any]) -> Iterator[Row]:
    """A row a sentence. The report stands as the writer, so that splits and intervals keep it whole."""
    try:
        document = report["header"]["document_id"]
        for number, sentence in enumerate(report["sentences"], 1):
            aspects = [
                {
                    "term": opinion["target"],
                    "start": opinion["from"],
                    "end": opinion["to"],
                    "labels": {"polarity": _POLARITIES.get(opinion["polarity"], opinion["polarity"])},
                }
                for opinion in sentence["opinions"]
            ]
            post_id = f"{document}-{sentence['sentence_id']}"
            yield Row(number, {"id": post_id, "text": sentence["sentence"], "writer_id": document, "aspects": aspects})
    except (KeyError, TypeError) as error:
        raise InputError(f"this is not a whole chABSA report ({error})") from None
