"""Scoring a model on one split of a corpus."""

from collections.abc import Sequence
from typing import Any

from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.splits import split_off_history
from kanjo.datasets_scripts.writers import Writers, summarise_histories
from kanjo.modeling.configuration import HISTORY_FUSIONS, PERSONALITY_FUSIONS
from kanjo.modeling.errors import InputError

from .details import describe_errors
from .ratings import predict_labelled
from .scores import Scores, score_predictions


def with_writers(processor: Any, records: Sequence[Record], writers: Writers, history_share: float = 0) -> list[Record]:
    """The records to score, with their writers' profiles. `history_share` of each writer's become history instead."""
    history, rest = split_off_history(records, history_share)
    fusion = processor.settings["fusion"]
    if history and fusion in HISTORY_FUSIONS:
        writers = Writers(writers.profiles, summarise_histories(history, processor.writer_heads))
    unused = () if fusion in PERSONALITY_FUSIONS else ("personality",)
    return [{key: value for key, value in writers.join(record).items() if key not in unused} for record in rest]


def evaluate(analyze: Any, records: Sequence[Record], with_details: bool = False) -> Scores:
    predictions = predict_labelled(analyze, records)
    if not predictions.ratings and not predictions.found:
        heads = [*analyze.processor.post_heads, *analyze.processor.aspect_heads]
        raise InputError(f"no row has a label that the model gives ({', '.join(head.name for head in heads)})")
    return score_predictions(predictions) | ({"details": describe_errors(predictions)} if with_details else {})
