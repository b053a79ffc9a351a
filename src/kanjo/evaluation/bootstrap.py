"""Intervals that respect who wrote what: one writer's posts are far from independent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kanjo.datasets_scripts.records import Record

from .kappa import Floats

RESAMPLES = 1000


class Bootstrap:
    """Draws writers with replacement, or posts where there are not two writers."""

    def __init__(self, records: Sequence[Record], resamples: int = RESAMPLES) -> None:
        writers = [record.get("writer_id") for record in records]
        self.unit = "writers" if len(set(writers) - {None}) > 1 else "posts"
        names = [
            f"w{writer}" if writer and self.unit == "writers" else str(index) for index, writer in enumerate(writers)
        ]
        self._clusters = np.unique(names, return_inverse=True)[1]
        count, generator = self._clusters.max() + 1, np.random.default_rng(0)
        # Row 0 is the data as it stands. A cluster is never drawn 255 times in one resample.
        self._draws = np.ones((resamples + 1, count), dtype=np.uint8)
        for row in self._draws[1:]:
            row[:] = np.bincount(generator.integers(count, size=count), minlength=count)

    def sums(self, posts: NDArray[np.int64], terms: Floats) -> Floats:
        """The sum of `terms` (a row for each of `posts`) in the data, and then in each resample."""
        per_cluster = np.zeros((self._draws.shape[1], terms.shape[1]))
        np.add.at(per_cluster, self._clusters[posts], terms)
        return np.concatenate([chunk @ per_cluster for chunk in np.array_split(self._draws, 20)])


def defined(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 6)


def interval(values: Floats) -> list[float | None] | None:
    """The middle 95% of the resamples in which a figure is defined."""
    resampled = values[1:][~np.isnan(values[1:])]
    return [defined(bound) for bound in np.percentile(resampled, [2.5, 97.5])] if len(resampled) else None
