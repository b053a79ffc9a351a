"""A learning rate of their own for new layers."""

from typing import Any

from transformers import Trainer, TrainingArguments

from .recipes import Recipe


def optimizer_for(recipe: Recipe, arguments: TrainingArguments) -> tuple[Any, dict[str, Any]]:
    """`optimizer_cls_and_kwargs` for the Trainer: its own optimizer (`--optim`), over these parameter groups."""
    optimizer_class, settings = Trainer.get_optimizer_cls_and_kwargs(arguments)

    head_rate = max(recipe.head_rate, arguments.learning_rate) if arguments.learning_rate else 0

    def build(model: Any, **options: Any) -> Any:
        groups: dict[tuple[float, float], list[Any]] = {}
        for name, parameter in model.named_parameters():
            if parameter.requires_grad:
                rate = arguments.learning_rate if "backbone." in name else head_rate
                decay = 0 if name.endswith("bias") or "norm" in name.lower() else arguments.weight_decay
                groups.setdefault((rate, decay), []).append(parameter)
        return optimizer_class(
            [{"params": p, "lr": lr, "weight_decay": wd} for (lr, wd), p in groups.items()], **options
        )

    # The Trainer takes a callable that is no optimizer class for a factory, and calls it twice.
    return lambda: build, settings
