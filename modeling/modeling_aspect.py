"""A post and an aspect in, the aspect's targets out (Hanafusa et al., section 5.1, ATSA)."""

from typing import Any

import torch

from .aspect_reader import AspectReader
from .configuration import AspectEmotionConfig
from .errors import InputError
from .heads import choose_levels, intensity_loss
from .pretrained import EmotionIntensityOutput


class AspectEmotionForSequenceClassification(AspectReader):
    """Reads the post once for each given aspect. Its `logits` and `levels` are the aspects'."""

    config_class = AspectEmotionConfig
    auto_classes = ("AutoModel", "AutoModelForSequenceClassification")

    def __init__(self, config: AspectEmotionConfig, backbone: Any = None) -> None:
        if config.aspect_encoding == "span":
            raise InputError("the span encoding belongs to MultiTaskForEmotionIntensity")
        super().__init__(config, backbone)
        self._add_aspect_heads()
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self,
        aspect_spans: torch.Tensor,
        pair_input_ids: torch.Tensor,
        pair_attention_mask: torch.Tensor,
        pair_token_type_ids: torch.Tensor,
        pair_focus_mask: torch.Tensor,
        aspect_labels: torch.Tensor | None = None,
    ) -> EmotionIntensityOutput:
        pairs = pair_input_ids, pair_attention_mask, pair_token_type_ids, pair_focus_mask
        logits = self._rate_pairs(aspect_spans, pairs, aspect_labels)
        levels = choose_levels(logits, self.config.aspect_heads, self.config.cut_points)
        return EmotionIntensityOutput(
            loss=None if aspect_labels is None else intensity_loss(logits, aspect_labels) / len(logits),
            logits=logits,
            levels=levels,
            aspect_logits=logits,
            aspect_levels=levels,
            aspect_spans=aspect_spans,
        )
