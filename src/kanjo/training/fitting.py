"""Running the stock Trainer."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from datasets import Dataset
from numpy.typing import NDArray
from transformers import EarlyStoppingCallback, Trainer, TrainingArguments

from kanjo.modeling.examples import Example
from kanjo.modeling.targets import Head

from .callbacks import SeedEachEpoch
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
    everything = [*examples[0], *examples[1]]
    # Examples are encoded once. The sampler needs only their numbers and lengths.
    rows = Dataset.from_dict({"number": range(len(everything)), "length": [example.length for example in everything]})
    arguments.label_names = processor.label_names
    trainer = Trainer(
        model,
        arguments,
        data_collator=lambda batch: dict(processor.collate([everything[row["number"]] for row in batch])),
        train_dataset=rows.select(range(len(examples[0]))),
        eval_dataset=rows.select(range(len(examples[0]), len(everything))),
        compute_metrics=DevMetrics(processor, counts),
        callbacks=[SeedEachEpoch(), *([EarlyStoppingCallback(patience)] if arguments.eval_strategy != "no" else [])],
        optimizer_cls_and_kwargs=optimizer_for(recipe, arguments),
    )
    # The Trainer prints its log to stdout, which is for results.
    with redirect_stdout(sys.stderr):
        trainer.train(resume_from_checkpoint=resume_from)
    return trainer
