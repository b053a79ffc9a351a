"""The two recipes: `paper` as published, and `best` as chosen on dev (docs/training.md)."""

import math
from dataclasses import dataclass, replace
from typing import Any

RECIPES = ("best", "paper")
# Frozen lower layers cost nothing only where there is little to learn: not with aspects, and not known for more posts.
MOST_POSTS_TO_FREEZE = 10_000


@dataclass(frozen=True)
class Recipe:
    """`head_rate` is the least learning rate of new layers."""

    pooling: str
    head: str
    multitask_encoding: str
    learning_rate: float
    head_rate: float
    batch_size: int
    decays: bool
    backbone_dropout: bool
    frozen_share: float
    averages_weights: bool
    fits_cut_points: bool
    discounts_habits: bool
    adds_ngrams: bool
    max_grad_norm: float
    steps: int
    epochs: tuple[int, int]

    def arguments(self, examples: int) -> dict[str, Any]:
        """As `TrainingArguments`. The epochs are those that give `steps`, within the recipe's bounds."""
        fewest, most = self.epochs
        epochs = math.ceil(self.steps / math.ceil(examples / self.batch_size))
        return {
            "learning_rate": self.learning_rate,
            "per_device_train_batch_size": self.batch_size,
            "num_train_epochs": min(max(epochs, fewest), most),
            "lr_scheduler_type": "linear" if self.decays else "constant",
            "warmup_steps": 0.1 if self.decays else 0,
            "max_grad_norm": self.max_grad_norm,
            "weight_decay": 0.01 if self.decays else 0.0,
        }


PAPER = Recipe(
    pooling="first",
    head="softmax",
    multitask_encoding="pair",
    learning_rate=2e-5,
    head_rate=0,
    batch_size=32,
    decays=False,
    backbone_dropout=True,
    frozen_share=0,
    averages_weights=False,
    fits_cut_points=False,
    discounts_habits=False,
    adds_ngrams=False,
    max_grad_norm=1.0,
    # The papers stop by patience alone, so this is only a bound.
    steps=0,
    epochs=(100, 100),
)
BEST = Recipe(
    pooling="mean",
    head="ordinal",
    multitask_encoding="span",
    learning_rate=1e-4,
    head_rate=1e-3,
    batch_size=32,
    decays=True,
    backbone_dropout=False,
    frozen_share=0.5,
    averages_weights=True,
    fits_cut_points=True,
    discounts_habits=True,
    adds_ngrams=True,
    max_grad_norm=1.0,
    steps=500,
    epochs=(3, 12),
)


def choose_recipe(name: str, task: str, *, posts: int, is_bow: bool, is_decoder: bool, lora: bool) -> Recipe:
    recipe = PAPER if name == "paper" else BEST
    if task != "sentence":
        recipe = replace(recipe, batch_size=16)
    if task != "sentence" or posts > MOST_POSTS_TO_FREEZE:
        recipe = replace(recipe, frozen_share=0)
    if task == "multitask" and name == "best":
        # Finding terms takes longer to learn than rating them. A batch of short posts holds few
        # terms, and clipping every gradient to one length would give those few the weight of many.
        recipe = replace(recipe, steps=1400, max_grad_norm=20.0)
    if is_decoder:
        recipe = replace(recipe, batch_size=8)
    if is_bow:
        return replace(recipe, learning_rate=0.01, adds_ngrams=False)
    return replace(recipe, learning_rate=5e-4) if lora and name == "best" else recipe
