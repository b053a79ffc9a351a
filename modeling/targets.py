"""The label scheme: named ordinal scales, and the groups in which they are rated."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from .errors import InputError

EMOTIONS = ("joy", "sadness", "anticipation", "surprise", "anger", "fear", "disgust", "trust")
VIEWS = ("writer", "reader")
ASPECTS = "aspects"
DEFAULT_SCALES = {**{emotion: [0, 3] for emotion in EMOTIONS}, "polarity": [-2, 2]}
# What the Trainer pads ragged arrays with, so padding and missing labels are masked alike.
MISSING = -100

Scales = Mapping[str, Sequence[int]]
Result = dict[str, Any]


class Head(NamedTuple):
    """One target as rated in one group: a view, or the aspects."""

    group: str
    target: str
    low: int
    high: int

    @property
    def name(self) -> str:
        return f"{self.group}.{self.target}"

    @property
    def size(self) -> int:
        return self.high - self.low + 1


def list_heads(scales: Scales, targets: Mapping[str, Sequence[str]], groups: Iterable[str]) -> list[Head]:
    """The heads of `groups`, in the order of a model's output rows."""
    return [Head(group, name, *scales[name]) for group in groups for name in targets.get(group, ())]


def check_level(value: Any, scale: Sequence[int]) -> int:
    """Return `value` as a level of `scale`, or refuse it."""
    low, high = scale
    if isinstance(value, bool) or not isinstance(value, Real) or value not in range(low, high + 1):
        raise InputError(f"{value!r} is not a whole number in {low}..{high}")
    return int(float(value))
