"""Building the model that a run starts from."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors import SafetensorError

from kanjo.inference.loading import first_line
from kanjo.modeling.auto import MODELS, EmotionIntensityProcessor
from kanjo.modeling.backbones import load_config
from kanjo.modeling.errors import InputError

from .frozen_layers import layers_of
from .options import TrainOptions
from .recipes import Recipe
from .selection import Selection

_NEW_MODULES = ("post_heads", "aspect_heads", "tagger", "fusion")


def _unreadable(backbone: str, error: Exception) -> InputError:
    return InputError(f"--backbone {backbone} is no folder or Hub model that can be read: {first_line(error)}")


def backbone_config(backbone: str) -> Any:
    try:
        return load_config(backbone, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unreadable(backbone, error) from error


def build_model(options: TrainOptions, recipe: Recipe, selection: Selection, on_cpu: bool) -> tuple[Any, Any]:
    used = {name for names in selection.targets.values() for name in names}
    settings = {
        "scales": {name: list(scale) for name, scale in options.reading.scales.items() if name in used},
        "targets": selection.targets,
        "pooling": recipe.pooling,
        "head": recipe.head,
        "fusion": options.fusion,
        "personality": selection.profiles and selection.profiles.kind,
        **({"aspect_encoding": recipe.multitask_encoding} if options.task == "multitask" else {}),
    }
    # On a CPU, the fused attention's backward pass takes twice as long as the plain one's over short posts.
    loading = {"attn_implementation": "eager"} if on_cpu else {}
    try:
        model = MODELS[options.task].from_backbone(options.backbone, loading, **settings)
        return model, EmotionIntensityProcessor.from_backbone(options.backbone, model.config)
    except (OSError, SafetensorError) as error:
        raise _unreadable(options.backbone, error) from error


def count_frozen_layers(options: TrainOptions, recipe: Recipe, backbone: torch.nn.Module) -> int:
    layers, asked = len(layers_of(backbone)), options.frozen_layers
    if asked and (options.lora or options.train_embeddings):
        raise InputError("--frozen_layers goes with neither --lora nor --train_embeddings")
    if asked and not 0 < asked < layers:
        raise InputError(f"--frozen_layers is in 0..{max(layers - 1, 0)} for this backbone")
    if asked is None and not (options.lora or options.train_embeddings):
        return int(recipe.frozen_share * layers)
    return asked or 0


def switch_off_dropout(backbone: torch.nn.Module) -> None:
    for module in backbone.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0


def with_lora(model: Any) -> Any:
    """The aspect paper's LoRA, on every linear layer of the backbone. New layers are trained and saved whole."""
    linear = [
        f"backbone.{name}" for name, module in model.backbone.named_modules() if isinstance(module, torch.nn.Linear)
    ]
    if not linear:
        raise InputError("--lora needs a backbone with linear layers")
    saved = [name for name in _NEW_MODULES if hasattr(model, name)]
    return get_peft_model(
        model, LoraConfig(r=16, lora_alpha=16, lora_dropout=0.05, target_modules=linear, modules_to_save=saved)
    )


def base_model_name(backbone: str) -> str | None:
    """The backbone's Hub id. A folder's path is nobody else's business."""
    return None if Path(backbone).exists() or backbone == "bow" else backbone
