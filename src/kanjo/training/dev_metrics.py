"""The figures that early stopping watches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kanjo.evaluation.kappa import quadratic_weighted_kappa
from kanjo.modeling.characters import spans_of_tags
from kanjo.modeling.extraction import find_terms
from kanjo.modeling.heads import choose_levels, expected_scores
from kanjo.modeling.targets import MISSING, Head

from .cut_points import fit_cut_points

Counts = Mapping[Head, NDArray[np.int64]]


class Rated(NamedTuple):
    """A row a post or an aspect: `[rows, heads, levels]` logits, and whole labels counted from 0 or `MISSING`."""

    heads: Sequence[Head]
    logits: torch.Tensor
    labels: torch.Tensor

    def cut_points(self, counts: Counts) -> dict[str, list[float]]:
        """For the heads that `counts` has the training label counts of."""
        scores = expected_scores(self.logits, self.heads).double()
        return {
            head.name: fit_cut_points(head, counts[head], scores[self.labels[:, row] != MISSING, row].numpy())
            for row, head in enumerate(self.heads)
            if head in counts
        }


def _by_name(processor: Any, prediction: Any) -> Iterator[tuple[str, Any, Any]]:
    logits, labels = (
        each if isinstance(each, tuple) else (each,) for each in (prediction.predictions, prediction.label_ids)
    )
    return zip(processor.label_names, logits, labels, strict=True)


def rated_by_layer(processor: Any, prediction: Any, dev_posts: int | None = None) -> dict[str, Rated]:
    """What the Trainer gathered, under the name of the model's layer that gave it. Posts past dev lose their labels."""
    rated = {}
    for name, logits, labels in _by_name(processor, prediction):
        if layer := {"labels": "post_heads", "aspect_labels": "aspect_heads"}.get(name):
            rows, kept = (labels != MISSING).any(-1), np.full_like(labels, MISSING)
            kept[:dev_posts] = labels[:dev_posts].round()
            pair = torch.from_numpy(logits[rows]), torch.from_numpy(kept[rows])
            rated[layer] = Rated(getattr(processor, layer), *pair)
    return rated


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

    def __init__(self, processor: Any, counts: Counts, dev_posts: int | None = None) -> None:
        self.processor, self.counts, self.dev_posts = processor, counts, dev_posts

    def __call__(self, prediction: Any) -> dict[str, float]:
        metrics = {}
        for rated in rated_by_layer(self.processor, prediction, self.dev_posts).values():
            metrics.update(self._kappas(rated))
        for name, logits, tags in _by_name(self.processor, prediction):
            if name == "tag_labels" and (tags[: self.dev_posts] > 0).any():
                metrics["extraction_f1"] = _extraction_f1(logits[: self.dev_posts], tags[: self.dev_posts])
        return {"qwk": float(np.mean(list(metrics.values()) or 0)), **metrics}

    def _kappas(self, rated: Rated) -> dict[str, float]:
        groups: dict[str, list[float]] = {}
        levels = choose_levels(rated.logits, rated.heads, rated.cut_points(self.counts))
        for head, own, labels in zip(rated.heads, levels.T.numpy(), rated.labels.T.numpy(), strict=True):
            if (labelled := labels != MISSING).any():
                kappa = quadratic_weighted_kappa(labels[labelled] + head.low, own[labelled])
                # To choose an epoch, undefined counts as no agreement.
                groups.setdefault(f"{head.group}_qwk", []).append(float(np.nan_to_num(kappa)))
        return {name: float(np.mean(kappas)) for name, kappas in groups.items()}
