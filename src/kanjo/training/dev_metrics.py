"""The figures that early stopping watches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from kanjo.evaluation.kappa import quadratic_weighted_kappa
from kanjo.modeling.characters import spans_of_tags
from kanjo.modeling.extraction import find_terms
from kanjo.modeling.heads import expected_scores
from kanjo.modeling.targets import MISSING, Head

from .calibration import fit_cut_points, levels_at


def _extraction_f1(logits: NDArray[np.float32], tags: NDArray[np.int64]) -> float:
    pairs = [
        (set(found), set(spans_of_tags(row)))
        for found, row in zip(find_terms(logits, tags != MISSING), tags, strict=True)
    ]
    return 2 * sum(len(found & given) for found, given in pairs) / max(1, sum(len(f) + len(g) for f, g in pairs))


class DevMetrics:
    """`qwk` is the mean over the writer's targets, the reader's, the aspects' and extraction F1, as far as they exist.

    `counts` are the training label counts of the heads that get cut points, which are fitted afresh each time.
    """

    def __init__(self, processor: Any, counts: Mapping[Head, NDArray[np.int64]]) -> None:
        self.names, self.counts = processor.label_names, counts
        self.heads = {"labels": processor.post_heads, "aspect_labels": processor.aspect_heads}

    def __call__(self, prediction: Any) -> dict[str, float]:
        logits, labels = (
            each if isinstance(each, tuple) else (each,) for each in (prediction.predictions, prediction.label_ids)
        )
        metrics = {}
        for name, outputs, truth in zip(self.names, logits, labels, strict=True):
            if name in self.heads:
                metrics.update(self._kappas(self.heads[name], outputs, truth))
            elif (truth > 0).any():
                metrics["extraction_f1"] = _extraction_f1(outputs, truth)
        return {"qwk": float(np.mean(list(metrics.values()) or 0)), **metrics}

    def _kappas(
        self, heads: Sequence[Head], logits: NDArray[np.float32], labels: NDArray[np.float32]
    ) -> dict[str, float]:
        groups: dict[str, list[float]] = {}
        scores = expected_scores(torch.from_numpy(logits), heads).double().numpy()
        for index, head in enumerate(heads):
            if not (labelled := labels[..., index] != MISSING).any():
                continue
            own = scores[..., index][labelled]
            if head in self.counts:
                levels = levels_at(head, fit_cut_points(head, self.counts[head], own), own)
            else:
                levels = logits[..., index, :][labelled].argmax(-1) + head.low
            kappa = quadratic_weighted_kappa(labels[..., index][labelled].round() + head.low, levels)
            # To choose an epoch, undefined counts as no agreement.
            groups.setdefault(f"{head.group}_qwk", []).append(float(np.nan_to_num(kappa)))
        return {name: float(np.mean(kappas)) for name, kappas in groups.items()}
