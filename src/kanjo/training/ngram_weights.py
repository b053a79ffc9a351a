"""A linear model of character n-grams, fitted apart from the backbone and then joined to its heads.

Trained together, the backbone would fit the training posts first and leave the n-grams nothing to learn.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from kanjo.modeling.examples import Example
from kanjo.modeling.heads import intensity_loss
from kanjo.modeling.ngrams import NgramFeatures, hash_ngrams
from kanjo.modeling.targets import MISSING

from .calibration import weigh_second_opinion
from .dev_metrics import Rated
from .minimising import minimise

# So few that each holds many n-grams: more did no better, and would tell more of the training posts.
BUCKETS = 8192
_PENALTY = 2.0
_POSTS_AT_ONCE = 512


def _hashed(examples: Sequence[Example]) -> list[torch.Tensor]:
    return [torch.from_numpy(hash_ngrams(example.clean.text, BUCKETS)) for example in examples]


def _with_post_labels(examples: Sequence[Example]) -> list[Example]:
    """The rows of a `Rated`."""
    return [example for example in examples if (example.arrays["labels"] != MISSING).any()]


def _sparse_rows(features: NgramFeatures, posts: list[torch.Tensor]) -> torch.Tensor:
    chunks = (posts[start : start + _POSTS_AT_ONCE] for start in range(0, len(posts), _POSTS_AT_ONCE))
    return torch.cat([features(pad_sequence(chunk, True, MISSING)).to_sparse() for chunk in chunks]).coalesce()


def _stacked(examples: Sequence[Example], name: str) -> Any:
    return torch.from_numpy(np.stack([each.arrays[name] for each in examples])) if name in examples[0].arrays else None


def _fit_weights(rows: torch.Tensor, train: Sequence[Example], base: torch.Tensor, tilt: torch.Tensor) -> torch.Tensor:
    """`[buckets, heads]`, by the heads' own loss with a ridge penalty."""
    labels, offsets = _stacked(train, "labels"), _stacked(train, "label_offsets")

    def loss(weights: torch.Tensor) -> torch.Tensor:
        intensities = torch.sparse.mm(rows, weights)
        logits = base + (intensities - intensities.mean(0))[..., None] * tilt
        return intensity_loss(logits, labels, offsets) + _PENALTY / 2 * weights.square().sum()

    return minimise(loss, (BUCKETS, len(base)))


def add_ngrams(model: Any, processor: Any, train: Sequence[Example], probes: Sequence[Example], rated: Rated) -> Rated:
    """Widen the post heads by the n-grams, as far as dev trusts them. `rated` is of `probes`, before and after."""
    train, probes, layer = _with_post_labels(train), _with_post_labels(probes), model.post_heads
    posts, features = _hashed(train), NgramFeatures(BUCKETS)
    features.rarity = 1 + torch.log((1 + len(posts)) / (1 + torch.cat(posts).bincount(minlength=BUCKETS)))
    rows = _sparse_rows(features, posts)
    base, tilt = (term.detach() for term in layer.ordinal_terms(model.config.frequencies))
    weights = _fit_weights(rows, train, base, tilt)
    mean = (rows @ weights).mean(0)
    opinion = (_sparse_rows(features, _hashed(probes)) @ weights - mean)[..., None] * tilt
    trust = weigh_second_opinion(rated, base, opinion)
    layer.linear.weight = nn.Parameter(torch.cat([layer.linear.weight.data, (trust * weights).T], 1))
    layer.linear.in_features += BUCKETS
    layer.linear.bias.data -= trust * mean
    model.ngram_features = features
    model.config.ngram_buckets = processor.settings["ngram_buckets"] = BUCKETS
    return rated._replace(logits=rated.logits + trust[:, None] * opinion)
