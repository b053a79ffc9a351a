"""Running the stock Trainer."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transformers import EarlyStoppingCallback, Trainer, TrainingArguments

from kanjo.modeling.examples import Example
from kanjo.modeling.targets import Head

from .arguments import posts_a_step
from .batch_order import GroupedByLength
from .dev_metrics import DevMetrics
from .optimizer import optimizer_for
from .recipes import Recipe


def fit(
    model: Any,
    processor: Any,
    examples: tuple[Sequence[Example], Sequence[Example]],
    *,
    recipe: Recipe,
    arguments: TrainingArguments,
    counts: Mapping[Head, NDArray[np.int64]],
    patience: int,
    resume_from: str | None,
) -> Trainer:
    """Train on the first list of examples, and stop early on the second."""
    seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
    train = GroupedByLength(examples[0], posts_a_step(arguments) // arguments.gradient_accumulation_steps, seed)
    arguments.label_names = processor.label_names
    trainer = Trainer(
        model,
        arguments,
        data_collator=lambda batch: dict(processor.collate(batch)),
        train_dataset=train,
        eval_dataset=sorted(examples[1], key=lambda example: example.length),
        compute_metrics=DevMetrics(processor, counts),
        callbacks=[train, *([EarlyStoppingCallback(patience)] if arguments.eval_strategy != "no" else [])],
        optimizer_cls_and_kwargs=optimizer_for(recipe, arguments),
    )
    # The Trainer prints its log to stdout, which is for results.
    with redirect_stdout(sys.stderr):
        trainer.train(resume_from_checkpoint=resume_from)
    return trainer
