"""A post in, its targets out (Suzuki et al., Emotional Intensity Estimation based on Writer's Personality)."""

from typing import Any

import torch

from .configuration import PersonalityFusionConfig
from .heads import choose_levels, intensity_loss
from .history_batch import HistoryBatch
from .post_reader import PostReader
from .pretrained import EmotionIntensityOutput
from .targets import MISSING


class PersonalityFusionForEmotionIntensity(PostReader):
    """Every target of both views in one pass, adapted to the writer if the config has a fusion."""

    config_class = PersonalityFusionConfig

    def __init__(self, config: PersonalityFusionConfig, backbone: Any = None) -> None:
        super().__init__(config, backbone)
        self._add_post_heads()
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        token_index: torch.Tensor,
        personality: torch.Tensor | None = None,
        emotional_bias: torch.Tensor | None = None,
        history: HistoryBatch | None = None,
        labels: torch.Tensor | None = None,
        label_offsets: torch.Tensor | None = None,
        ngrams: torch.Tensor | None = None,
    ) -> EmotionIntensityOutput:
        states, pooled = self._read(input_ids, attention_mask, token_index)
        logits = self._rate_posts(pooled, states, token_index != MISSING, ngrams, personality, emotional_bias, history)
        return EmotionIntensityOutput(
            loss=None if labels is None else intensity_loss(logits, labels, label_offsets) / len(logits),
            logits=logits,
            levels=choose_levels(logits, self.config.post_heads, self.config.cut_points),
        )
