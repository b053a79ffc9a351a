"""QWK as an `evaluate` metric. It needs no network."""

from typing import Any

import datasets
import evaluate

from kanjo.evaluation.kappa import quadratic_weighted_kappa


class QuadraticWeightedKappa(evaluate.Metric):  # type: ignore[misc]
    """
    >>> QuadraticWeightedKappa().compute(predictions=[0, 1, 3], references=[0, 1, 3])
    {'qwk': 1.0}
    """

    def _info(self) -> Any:
        return evaluate.MetricInfo(
            description="Cohen's kappa with quadratic weights over a whole ordinal scale. NaN where it is undefined.",
            citation="Cohen 1968, Weighted Kappa. Psychological Bulletin 70(4).",
            # Integer features would turn a score of 1.9 into the level 1 without a word.
            features=datasets.Features({name: datasets.Value("float64") for name in ("predictions", "references")}),
        )

    def _compute(self, predictions: list[float], references: list[float]) -> dict[str, float]:
        if not all(value is not None and float(value).is_integer() for value in (*predictions, *references)):
            raise ValueError("QWK compares levels, which are whole numbers")
        return {"qwk": quadratic_weighted_kappa(references, predictions)}
