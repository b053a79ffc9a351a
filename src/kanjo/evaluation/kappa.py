"""Agreement between two ratings, from sums that add up over posts, writers and targets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def agreement_terms(truth: ArrayLike, predicted: ArrayLike) -> Floats:
    """A row a pair of ratings. Every figure below needs only the sum of such rows."""
    y, p = np.asarray(truth, dtype=float), np.asarray(predicted, dtype=float)
    return np.stack([np.ones_like(y), y, p, y * y + p * p, (y - p) ** 2, abs(y - p), y == p], axis=-1)


def ratio(numerator: Any, denominator: Any) -> Any:
    """NaN where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def kappa_of(sums: Floats) -> Any:
    """Cohen's kappa with quadratic weights: 1 - E(y - p)^2 / the same for independent y and p.

    The weights are distances between the levels themselves, so a level that never occurs changes
    nothing. It is NaN when both ratings are one and the same constant.
    """
    count, y, p, squares, squared_error, *_ = np.moveaxis(sums, -1, 0)
    return 1 - ratio(count * squared_error, count * squares - 2 * y * p)


def mean_absolute_error_of(sums: Floats) -> Any:
    return ratio(sums[..., 5], sums[..., 0])


def accuracy_of(sums: Floats) -> Any:
    return ratio(sums[..., 6], sums[..., 0])


def quadratic_weighted_kappa(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(kappa_of(agreement_terms(truth, predicted).sum(0)))


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's r, or NaN where either never varies."""
    pairs = np.array([first, second], dtype=float)
    return float(np.corrcoef(pairs)[0, 1]) if np.ptp(pairs, axis=1).all() else np.nan
