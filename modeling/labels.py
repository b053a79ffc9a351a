"""A record's labels as numbers for the loss: counted from the bottom of each scale, or `MISSING`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import located
from .targets import MISSING, Head, check_level


def _encode(values: Sequence[Any], head: Head) -> float:
    with located(head.name):
        levels = [check_level(value, (head.low, head.high)) for value in values if value is not None]
    return sum(levels) / len(levels) - head.low if levels else MISSING


def encode_post_labels(record: Mapping[str, Any], heads: Sequence[Head], soft: bool) -> NDArray[np.float32]:
    """With `soft`, the reader view is the single readers' unrounded mean, where the record has them."""
    labels = []
    for head in heads:
        readers = record.get("readers") if soft and head.group == "reader" else None
        label = _encode([reader.get(head.target) for reader in readers or ()], head)
        labels.append(_encode([(record.get(head.group) or {}).get(head.target)], head) if label == MISSING else label)
    return np.array(labels, dtype=np.float32)


def encode_aspect_labels(aspects: Sequence[Any], heads: Sequence[Head]) -> NDArray[np.float32]:
    given = [(aspect.get("labels") if isinstance(aspect, Mapping) else None) or {} for aspect in aspects]
    rows = [[_encode([labels.get(head.target)], head) for head in heads] for labels in given]
    return np.array(rows, dtype=np.float32).reshape(len(aspects), len(heads))
