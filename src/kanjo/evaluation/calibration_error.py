"""Whether probabilities mean what they say."""

from collections.abc import Mapping

import numpy as np

from kanjo.modeling.targets import Head

from .ratings import Ratings

BINS = 10


def expected_calibration_error(ratings: Mapping[Head, Ratings]) -> float | None:
    """The gap between the likeliest level's probability and how often it was the label, averaged over ten bins."""
    ratings = {head: each for head, each in ratings.items() if each.probabilities.size}
    if not ratings:
        return None
    stated = np.concatenate([each.probabilities.max(1) for each in ratings.values()])
    right = np.concatenate([each.probabilities.argmax(1) + head.low == each.truth for head, each in ratings.items()])
    gaps = np.bincount(np.minimum(stated * BINS, BINS - 1).astype(int), weights=stated - right)
    return round(float(abs(gaps).sum() / len(stated)), 6)
