"""A learning rate for each part of the model."""

import re
from typing import Any

from transformers import Trainer, TrainingArguments

from .recipes import Recipe

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


def optimizer_for(recipe: Recipe, arguments: TrainingArguments) -> tuple[Any, dict[str, Any]]:
    """`optimizer_cls_and_kwargs` for the Trainer: its own optimizer (`--optim`), over these parameter groups."""
    optimizer_class, settings = Trainer.get_optimizer_cls_and_kwargs(arguments)

    def rate(name: str, layers: int) -> float:
        if "backbone." not in name:
            return max(recipe.head_rate or 0, arguments.learning_rate) if arguments.learning_rate else 0
        depth = int(match[1]) + 1 if (match := _LAYER_NUMBER.search(name)) else 0 if "embed" in name else layers
        return float(arguments.learning_rate * recipe.layer_decay ** ((layers - depth) / layers))

    def build(model: Any, **options: Any) -> Any:
        parameters = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
        numbers = [
            int(match[1]) for name in parameters if "backbone." in name and (match := _LAYER_NUMBER.search(name))
        ]
        groups: dict[tuple[float, float], list[Any]] = {}
        for name, parameter in parameters.items():
            decay = 0 if name.endswith("bias") or "norm" in name.lower() else arguments.weight_decay
            groups.setdefault((rate(name, max(numbers, default=0) + 1), decay), []).append(parameter)
        return optimizer_class(
            [{"params": p, "lr": lr, "weight_decay": wd} for (lr, wd), p in groups.items()], **options
        )

    # The Trainer takes a callable that is no optimizer class for a factory, and calls it twice.
    return lambda: build, settings
