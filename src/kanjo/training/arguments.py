"""`TrainingArguments` from the recipe, the hardware and what the user asked for, in that order."""

import os
from collections.abc import Mapping
from typing import Any

import torch
from transformers import TrainingArguments

from kanjo.modeling.errors import InputError
from kanjo.modeling.precision import has_fast_bf16


def _when_to_evaluate(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The best checkpoint can be kept only if saving follows evaluation, so each takes the other's setting."""
    steps = overrides.get("eval_steps") or overrides.get("save_steps")
    asked = [overrides.get(f"{action}_strategy") for action in ("eval", "save")]
    usual = next((each for each in asked if each in ("steps", "epoch")), "steps" if steps else "epoch")
    evaluate, save = (each or usual for each in asked)
    return {
        "eval_strategy": evaluate,
        "save_strategy": save,
        "load_best_model_at_end": evaluate != "no" and save in (evaluate, "best"),
        **({"eval_steps": steps, "save_steps": steps} if steps else {}),
    }


def _check(overrides: Mapping[str, Any]) -> None:
    """The Trainer would meet these mistakes late, and with a traceback."""
    for name in ("per_device_train_batch_size", "per_device_eval_batch_size", "gradient_accumulation_steps"):
        if overrides.get(name, 1) < 1:
            raise InputError(f"--{name} is 1 or more")
    if overrides.get("metric_for_best_model", "qwk").removeprefix("eval_") not in ("qwk", "loss"):
        raise InputError("--metric_for_best_model is qwk or loss")


def posts_a_step(arguments: Any) -> int:
    processes = 1 if arguments.accelerator_config.split_batches else arguments.world_size
    return int(arguments.per_device_train_batch_size * processes * arguments.gradient_accumulation_steps)


def build_arguments(output_dir: str, recipe: Mapping[str, Any], overrides: Mapping[str, Any]) -> TrainingArguments:
    _check(overrides)
    use_cpu = overrides.get("use_cpu", not torch.accelerator.is_available())
    device_type = "cpu" if use_cpu else getattr(torch.accelerator.current_accelerator(True), "type", "cpu")
    processes = int(os.environ.get("WORLD_SIZE", "1"))
    # The recipe's batch is the whole batch: the processes share it, and so take the steps that one would.
    shares_batch = (
        "per_device_train_batch_size" not in overrides and recipe["per_device_train_batch_size"] % processes == 0
    )
    half_precision_asked = overrides.get("fp16") or os.environ.get("ACCELERATE_MIXED_PRECISION") == "fp16"
    settings = {
        **recipe,
        "use_cpu": use_cpu,
        "bf16": has_fast_bf16(device_type) and not half_precision_asked,
        "per_device_eval_batch_size": 16 * processes,
        "accelerator_config": {"split_batches": shares_batch},
        "metric_for_best_model": "qwk",
        "greater_is_better": not str(overrides.get("metric_for_best_model")).endswith("loss"),
        "save_total_limit": 1,
        "restore_callback_states_from_checkpoint": True,
        "logging_strategy": "steps" if "logging_steps" in overrides else "epoch",
        "report_to": "none",
        "disable_tqdm": False,
        **_when_to_evaluate(overrides),
        **overrides,
        "output_dir": output_dir,
        "remove_unused_columns": False,
        # The dataset groups itself by length.
        "train_sampling_strategy": "random" if overrides.get("train_sampling_strategy") == "random" else "sequential",
        # The Trainer's own push would upload checkpoints and pickles.
        "push_to_hub": False,
    }
    try:
        arguments = TrainingArguments(**settings)
    except ValueError as error:
        raise InputError(str(error)) from error
    if arguments.n_gpu > 1:
        # DataParallel would part a post from its windows. `accelerate launch` is the way to several GPUs.
        arguments._n_gpu = 1
    return arguments
