"""The part of a model that rates aspects by reading the post again for each one."""

import torch
from torch import nn

from .backbones import masked_mean
from .heads import IntensityHeads, scatter_aspects
from .instruction import AnswerHead, answer
from .pretrained import KanjoPreTrainedModel
from .targets import MISSING


class AspectReader(KanjoPreTrainedModel):
    """Gives a model its `aspect_heads`, and the `pair` and `instruction` encodings."""

    def _add_aspect_heads(self) -> None:
        config, width = self.config, self.config.backbone_config.hidden_size
        if config.aspect_encoding == "instruction":
            self.aspect_heads: nn.Module = AnswerHead(width, config.aspect_heads)
        else:
            # The term's vector goes with the whole post's, unless the first token stands for both.
            first_only = config.pooling == "first" and config.aspect_encoding == "pair"
            self.aspect_heads = IntensityHeads(width * (1 if first_only else 2), config.aspect_heads, config.head)

    def _rate_pairs(
        self,
        spans: torch.Tensor,
        pairs: tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor],
        labels: torch.Tensor | None,
    ) -> torch.Tensor:
        """One row an aspect in, `[posts, aspects, heads, levels]` out."""
        config = self.config
        input_ids, attention_mask, token_type_ids, focus_mask = pairs
        if not len(input_ids):
            # Zeros that depend on the head: distributed training wants a gradient for it from every batch.
            zero = sum(parameter.sum() for parameter in self.aspect_heads.parameters()) * 0
            shape = (len(config.aspect_heads), max(head.size for head in config.aspect_heads))
            return torch.zeros(*spans.shape[:2], *shape, device=spans.device) + zero
        if config.aspect_encoding == "instruction":
            teacher = labels[spans[..., 0] != MISSING] if self.training and labels is not None else None
            rows = input_ids, attention_mask, focus_mask
            with self._backbone_precision():
                logits = answer(
                    self.backbone, self.aspect_heads, config.aspect_heads, config.answer_token_ids, rows, teacher
                )
            return scatter_aspects(logits, spans)
        has_segments = getattr(config.backbone_config, "type_vocab_size", 0) > 1
        segments = {"token_type_ids": token_type_ids} if has_segments else {}
        with self._backbone_precision():
            states = self.backbone(input_ids=input_ids, attention_mask=attention_mask, **segments).last_hidden_state
        if config.pooling == "first":
            features = states[:, 0]
        else:
            features = torch.cat([masked_mean(states, focus_mask), masked_mean(states, attention_mask)], -1)
        return scatter_aspects(self.aspect_heads(features, config.frequencies), spans)
