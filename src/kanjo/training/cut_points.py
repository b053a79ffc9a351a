"""Label frequencies, and the cut points that turn a score into a level."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kanjo.modeling.targets import Head

# Below this, scores vary too little to be more than noise, and are not stretched any further.
_LEAST_SPREAD = 0.2


def smoothed_frequencies(counts: Mapping[Head, NDArray[np.int64]]) -> dict[str, list[float]]:
    return {head.name: ((each + 0.5) / (each + 0.5).sum()).tolist() for head, each in counts.items()}


def fit_cut_points(head: Head, counts: NDArray[np.int64], dev_scores: NDArray[np.float64]) -> list[float]:
    """Rounding, after stretching the scores to the labels' mean and spread.

    An expected score hugs the mean, and QWK is highest when predictions vary as much as labels do.
    Only two figures are taken from dev, so a few writers cannot bend the result. A level beyond
    those in the training labels is never given.
    """
    levels = np.arange(head.low, head.high + 1)
    mean = np.average(levels, weights=counts)
    deviation = np.sqrt(np.average((levels - mean) ** 2, weights=counts))
    centre, spread = mean, 1.0
    if len(dev_scores) > 1 and deviation:
        # Dev's mean score is partly the model's bias and partly those few writers' moods.
        centre, spread = (mean + dev_scores.mean()) / 2, np.clip(dev_scores.std() / deviation, _LEAST_SPREAD, 1)
    cuts = centre + (levels[:-1] + 0.5 - mean) * spread
    seen = levels[counts > 0]
    cuts = np.where(levels[:-1] < seen[0], head.low - 1, np.where(levels[:-1] >= seen[-1], head.high + 1, cuts))
    return [round(float(cut), 6) for cut in cuts]
