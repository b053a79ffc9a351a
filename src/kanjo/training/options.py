"""What a training run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kanjo.datasets_scripts.columns import ReadOptions

DEFAULT_DATA = ("wrime-ver2",)
DEFAULT_BACKBONE = "sbintuitions/modernbert-ja-130m"


@dataclass(frozen=True)
class TrainOptions:
    """`None` leaves a choice to the recipe. `overrides` are fields of `TrainingArguments`."""

    output_dir: str
    task: str = "sentence"
    data: Sequence[str] = DEFAULT_DATA
    backbone: str = DEFAULT_BACKBONE
    recipe: str = "best"
    views: Sequence[str] | None = None
    fusion: str = "none"
    personality: str | None = None
    personality_scale: Sequence[float] | None = None
    history_share: float | None = None
    lora: bool | None = None
    train_embeddings: bool = False
    frozen_layers: int | None = None
    patience: int = 3
    overwrite: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)
    overrides: dict[str, Any] = field(default_factory=dict)
