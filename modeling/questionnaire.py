"""Personality profiles: answers to the Japanese Big Five Scale, or five named trait scores."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

TRAITS = ("extraversion", "neuroticism", "openness", "conscientiousness", "agreeableness")
ITEMS = 60
ANSWER_SCALE = (1, 7)
REVERSED_ITEMS = (4, 6, 9, 10, 14, 15, 19, 21, 24, 26, 34, 36, 39, 40, 42, 45, 46, 49, 50, 56, 59, 60)
# Every scale is stretched to -3..3, the range of an answer less its midpoint.
HALF_RANGE = 3.0


class ProfileKind(TypedDict):
    """What a model was trained on. `traits` is empty for questionnaire answers."""

    kind: str
    traits: list[str]
    scale: list[float]


def scoring_key() -> NDArray[np.float64]:
    """The 60 x 5 matrix that turns centred answers into centred traits. Reversing an item negates it."""
    key = np.zeros((ITEMS, len(TRAITS)))
    for item in range(ITEMS):
        key[item, item % len(TRAITS)] = -1 if item + 1 in REVERSED_ITEMS else 1
    return key * len(TRAITS) / ITEMS


def split_profile(profile: Any) -> tuple[Sequence[Any] | None, dict[str, Any]]:
    """A profile's answers and trait scores. It is a list, a dict of traits, or that dict with `answers`."""
    if isinstance(profile, Mapping):
        return profile.get("answers"), {name: score for name, score in profile.items() if name != "answers"}
    if isinstance(profile, list | tuple | np.ndarray):
        return list(profile), {}
    raise InputError(f"`personality` is a list of {ITEMS} answers or a dict of five trait scores")


def encode_profile(profile: Any, expected: ProfileKind) -> NDArray[np.float64]:
    """Check a profile against what the model was trained on, and centre it. Messages quote no value."""
    answers, traits = split_profile(profile)
    low, high = expected["scale"]
    if expected["kind"] == "answers":
        if answers is None:
            raise InputError(f"the model was trained on {ITEMS} questionnaire answers, not on trait scores")
        if len(answers) != ITEMS:
            raise InputError(f"the questionnaire has {ITEMS} answers, not {len(answers)}")
        values = {f"answer {item}": answer for item, answer in enumerate(answers, 1)}
    elif set(traits) == set(expected["traits"]):
        values = {name: traits[name] for name in expected["traits"]}
    else:
        given = ", ".join(traits) or "questionnaire answers"
        raise InputError(f"the model was trained on the trait scores {', '.join(expected['traits'])}, not on {given}")
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
            raise InputError(f"{name} is missing or outside {low:g}..{high:g}")
        if expected["kind"] == "answers" and not float(value).is_integer():
            raise InputError(f"{name} is not a whole number")
    return np.asarray(np.interp(list(values.values()), (low, high), (-HALF_RANGE, HALF_RANGE)))
