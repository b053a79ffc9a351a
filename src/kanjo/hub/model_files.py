"""The files that make a model. No other file is ever uploaded or replaced."""

import re
from pathlib import Path
from typing import Any

from kanjo.modeling.pretrained import code_files

from .model_card import model_card

_NAMES = (
    "README.md",
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "merges.txt",
    "model.safetensors.index.json",
    "processor_config.json",
    "special_tokens_map.json",
    "spiece.model",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "vocab.json",
    "vocab.txt",
)
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")


def is_model_file(name: str) -> bool:
    return name in _NAMES or bool(_WEIGHTS.fullmatch(name)) or name in {file.name for file in code_files()}


def save_model(folder: Path, model: Any, processor: Any) -> None:
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    (folder / "README.md").write_text(model_card(model.config), encoding="utf-8")


def model_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if path.is_file() and is_model_file(path.name)]
