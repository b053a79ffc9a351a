"""Loading any `AutoModel` as a backbone, and reading posts with it."""

from typing import Any

import torch
from transformers import AutoConfig, AutoModel, PreTrainedConfig
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, MODEL_FOR_MASKED_LM_MAPPING_NAMES

from .bag_of_words import BAG_OF_WORDS, BagOfWordsConfig, BagOfWordsModel
from .targets import MISSING

# Attention's cost grows with the square of the window, and posts to learn from are short.
LONGEST_WINDOW = 512


def load_config(name_or_path: str, **hub_options: Any) -> Any:
    return (
        BagOfWordsConfig() if name_or_path == BAG_OF_WORDS else AutoConfig.from_pretrained(name_or_path, **hub_options)
    )


def is_decoder(config: PreTrainedConfig) -> bool:
    kind = getattr(config, "backbone_config", config).model_type
    return kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and kind not in MODEL_FOR_MASKED_LM_MAPPING_NAMES


def is_bag_of_words(config: PreTrainedConfig) -> bool:
    return isinstance(getattr(config, "backbone_config", config), BagOfWordsConfig)


def new_backbone(config: PreTrainedConfig) -> Any:
    return BagOfWordsModel(config) if isinstance(config, BagOfWordsConfig) else AutoModel.from_config(config)


def strip_backbone(backbone: Any) -> Any:
    """Drop what is never used. An idle pooler would crash distributed training."""
    if getattr(backbone, "pooler", None) is not None:
        backbone.pooler = None
    if hasattr(backbone.config, "use_cache"):
        backbone.config.use_cache = False
    # It may be a folder on the trainer's machine, and would be published with the config.
    backbone.config.name_or_path = ""
    return backbone


def window_of(backbone: Any) -> int:
    positions: int = getattr(backbone.config, "max_position_embeddings", LONGEST_WINDOW)
    # The RoBERTa family numbers positions from just after its padding id.
    reserved: int = getattr(getattr(backbone, "embeddings", None), "padding_idx", -1) + 1
    return min(positions - reserved, LONGEST_WINDOW)


def read_posts(
    backbone: Any, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_index: torch.Tensor
) -> torch.Tensor:
    """Run every window, and join each post's windows into `[posts, tokens, width]`."""
    states: torch.Tensor = backbone(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
    return states.flatten(0, 1).index_select(0, token_index.clamp(min=0).flatten()).view(*token_index.shape, -1)


def masked_mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean of `[rows, tokens, width]` over the tokens that `mask` picks."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def pool_posts(states: torch.Tensor, token_index: torch.Tensor, row_length: int, pooling: str) -> torch.Tensor:
    """The mean of all tokens, or of each window's first."""
    mask = token_index != MISSING
    return masked_mean(states, mask & (token_index % row_length == 0) if pooling == "first" else mask)
