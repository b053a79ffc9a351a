"""Leaving the lower layers as they are, and running them only once for each post."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psutil
import torch
from torch import nn
from tqdm import tqdm
from transformers import TrainingArguments

from kanjo.modeling.examples import Example, plan_batches

# Their layers take and give one tensor, so a layer can be stepped over.
_SKIPPABLE = ("bert", "roberta", "xlm-roberta", "modernbert")
_SHARE_OF_MEMORY = 0.25


def layers_of(backbone: nn.Module) -> list[nn.Module]:
    """From the bottom up, or none for a backbone that is no plain stack."""
    count = getattr(backbone.config, "num_hidden_layers", None)
    return next(
        (list(each) for each in backbone.modules() if isinstance(each, nn.ModuleList) and len(each) == count), []
    )


def freeze_lower_layers(backbone: nn.Module, count: int) -> None:
    """Along with all that feeds them, so that the backward pass can stop there."""
    if not count:
        return
    top = list(layers_of(backbone)[count - 1].parameters())[-1]
    for parameter in backbone.parameters():
        parameter.requires_grad_(False)
        if parameter is top:
            return


def pays_to_remember(model: Any, examples: Sequence[Example], arguments: TrainingArguments, epochs: float) -> bool:
    config = model.config.backbone_config
    size = 4 * config.hidden_size * sum(len(row) for example in examples for row in example.rows)
    is_plain = arguments.world_size == 1 and not (arguments.gradient_checkpointing or arguments.torch_compile)
    fits = arguments.device.type == "cpu" and size < _SHARE_OF_MEMORY * psutil.virtual_memory().total
    return epochs > 1 and config.model_type in _SKIPPABLE and is_plain and fits


@contextmanager
def _replaced(layers: Sequence[nn.Module], forward: Callable[..., torch.Tensor]) -> Iterator[None]:
    for layer in layers:
        layer.forward = forward
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def _rows(inputs: Mapping[str, torch.Tensor]) -> list[tuple[bytes, int]]:
    """Each row's tokens and its length. Padding is on the right."""
    lengths = inputs["attention_mask"].sum(1).tolist()
    return [(ids[:length].tobytes(), length) for ids, length in zip(inputs["input_ids"].numpy(), lengths, strict=True)]


@contextmanager
def remembering(model: Any, processor: Any, count: int, examples: Sequence[Example], bf16: bool) -> Iterator[None]:
    """Inside, the lowest `count` layers are looked up for `examples` instead of being run.

    All are worked out beforehand, in batches that do not depend on the epoch, so a resumed run has the same numbers.
    """
    layers = layers_of(model.backbone)
    inputs: dict[str, torch.Tensor] = {}
    states: dict[bytes, torch.Tensor] = {}

    def keep(hidden: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        for (tokens, length), row in zip(_rows(inputs), hidden, strict=True):
            states.setdefault(tokens, row[:length])
        return hidden

    def recall(hidden: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        recalled = torch.zeros_like(hidden)
        for row, (tokens, length) in zip(recalled, _rows(inputs), strict=True):
            row[:length] = states[tokens]
        return recalled

    def step_over(hidden: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        return hidden

    with model.backbone.register_forward_pre_hook(lambda _, args, named: inputs.update(named), with_kwargs=True):
        with (
            _replaced(layers[count : count + 1], keep),
            _replaced(layers[count + 1 :], step_over),
            torch.no_grad(),
            torch.autocast("cpu", torch.bfloat16, enabled=bf16),
        ):
            for indices in tqdm(list(plan_batches(examples, model.device)), "frozen layers", leave=False, delay=1):
                model(**processor.collate([examples[index] for index in indices]))
        with _replaced(layers[: count - 1], step_over), _replaced(layers[count - 1 : count], recall):
            yield
