"""Running the stock Trainer."""

import logging
import math
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from typing import Any, NamedTuple

from transformers import EarlyStoppingCallback, Trainer, TrainingArguments

from kanjo.modeling.examples import Example

from .arguments import posts_a_step
from .averaging import WeightAveraging, swap_with_mean
from .batch_order import GroupedByLength
from .collapse import PROBE_POSTS
from .dev_metrics import Counts, DevMetrics, Rated, rated_by_layer
from .frozen_layers import pays_to_remember, remembering
from .optimizer import optimizer_for
from .recipes import Recipe
from .writer_habits import without_label_offsets

logger = logging.getLogger(__name__)


class Fitted(NamedTuple):
    """`rated` is of `probes`: dev, and where that is small, enough other posts to tell a collapsed model."""

    trainer: Trainer
    train: Sequence[Example]
    probes: Sequence[Example]
    rated: dict[str, Rated]
    finds_terms: bool


def _planned_epochs(arguments: TrainingArguments, examples: int) -> float:
    steps_an_epoch = math.ceil(examples / posts_a_step(arguments))
    return arguments.max_steps / steps_an_epoch if arguments.max_steps > 0 else arguments.num_train_epochs


def _rate_the_better_weights(trainer: Trainer, examples: Any, metrics: DevMetrics) -> Any:
    """Leave the model with the best checkpoint's weights or the averaged ones, whichever dev prefers."""
    trainer.compute_metrics = metrics
    rated: Any = trainer.predict(examples)
    if swap_with_mean(trainer.optimizer):
        averaged: Any = trainer.predict(examples)
        kappas = [each.metrics["test_qwk"] for each in (rated, averaged)]
        logger.info("Dev QWK: %.3f, and %.3f with averaged weights", *kappas)
        if kappas[1] >= kappas[0]:
            return averaged
        swap_with_mean(trainer.optimizer)
    return rated


def fit(
    model: Any,
    processor: Any,
    examples: tuple[Sequence[Example], Sequence[Example]],
    *,
    recipe: Recipe,
    arguments: TrainingArguments,
    counts: Counts,
    patience: int,
    frozen_layers: int,
    resume_from: str | None,
) -> Fitted:
    """Train on the first list of examples, and stop early on the second."""
    seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
    train = GroupedByLength(examples[0], posts_a_step(arguments) // arguments.gradient_accumulation_steps, seed)
    dev: Any = sorted(examples[1], key=lambda example: example.length)
    arguments.label_names = processor.label_names
    trainer = Trainer(
        model,
        arguments,
        data_collator=lambda batch: dict(processor.collate(batch)),
        train_dataset=train,
        eval_dataset=dev,
        compute_metrics=DevMetrics(processor, counts),
        callbacks=[train, *([EarlyStoppingCallback(patience)] if arguments.eval_strategy != "no" else [])],
        optimizer_cls_and_kwargs=optimizer_for(recipe, arguments),
    )
    # Under FSDP the optimizer holds shards, and saves only the state that it knows.
    if recipe.averages_weights and not trainer.is_fsdp_enabled:
        trainer.add_callback(WeightAveraging())
    bare = [without_label_offsets(example) for example in examples[0]]
    everything = [*bare, *dev]
    # With dropout, a frozen layer gives something else each time.
    is_steady = frozen_layers and not recipe.backbone_dropout
    remembers = is_steady and pays_to_remember(model, everything, arguments, _planned_epochs(arguments, len(train)))
    with (
        remembering(model, processor, frozen_layers, everything, arguments.bf16) if remembers else nullcontext(),
        # The Trainer prints its log to stdout, which is for results.
        redirect_stdout(sys.stderr),
    ):
        trainer.train(resume_from_checkpoint=resume_from)
        probes = dev + bare[:: max(len(bare) // PROBE_POSTS, 1)][: max(PROBE_POSTS - len(dev), 0)]
        rated = _rate_the_better_weights(trainer, probes, DevMetrics(processor, counts, len(dev)))
    finds_terms = bool(rated.metrics.get("test_extraction_f1"))
    return Fitted(trainer, examples[0], probes, rated_by_layer(processor, rated, len(dev)), finds_terms)
