"""A post in, its targets and its aspects' out (Hanafusa et al., section 5.1, "w/ word")."""

from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from .aspect_reader import AspectReader
from .configuration import MultiTaskConfig
from .extraction import TermTagger, find_terms, tagging_loss
from .heads import choose_levels, intensity_loss
from .history_batch import HistoryBatch
from .post_reader import PostReader
from .pretrained import EmotionIntensityOutput
from .targets import MISSING


def _with_found_spans(
    spans: torch.Tensor, given: torch.Tensor, tag_logits: torch.Tensor, characters: torch.Tensor
) -> torch.Tensor:
    """Fill in the aspects of the posts that came without any."""
    searched = (characters[..., 0] != MISSING) & ~given[:, None]
    found = find_terms(tag_logits.detach().cpu().numpy(), searched.cpu().numpy())
    rows = [
        own if is_given else spans.new_tensor(terms).view(-1, 2)
        for own, is_given, terms in zip(spans, given, found, strict=True)
    ]
    return pad_sequence(rows, batch_first=True, padding_value=MISSING)


def _pool_spans(character_states: torch.Tensor, spans: torch.Tensor) -> torch.Tensor:
    """The mean state of each span's characters, as `[posts, aspects, width]`."""
    posts, length, width = character_states.shape
    sizes = (spans[..., 1] - spans[..., 0]).flatten()
    starts = (spans[..., 0] + length * torch.arange(posts, device=spans.device)[:, None]).flatten()
    owners = torch.repeat_interleave(sizes)
    characters = (starts - sizes.cumsum(0) + sizes)[owners] + torch.arange(len(owners), device=spans.device)
    states = character_states.flatten(0, 1).index_select(0, characters)
    sums = states.new_zeros(len(sizes), width).index_add(0, owners, states)
    return (sums / sizes.clamp(min=1)[:, None]).view(posts, spans.shape[1], width)


class MultiTaskForEmotionIntensity(PostReader, AspectReader):
    """One backbone for a post and its aspects. The loss is the post's plus the sum of its aspects'.

    With the `span` encoding the post is read once, and aspects that are not given are found.
    With the paper's `pair` or `instruction`, it is read again for each given aspect.
    """

    config_class = MultiTaskConfig

    def __init__(self, config: MultiTaskConfig, backbone: Any = None) -> None:
        super().__init__(config, backbone)
        if config.post_heads:
            self._add_post_heads()
        if config.aspect_heads:
            self._add_aspect_heads()
        if config.aspect_encoding == "span":
            self.tagger = TermTagger(config.backbone_config.hidden_size)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        token_index: torch.Tensor,
        aspect_spans: torch.Tensor,
        aspects_given: torch.Tensor | None = None,
        characters: torch.Tensor | None = None,
        pair_input_ids: torch.Tensor | None = None,
        pair_attention_mask: torch.Tensor | None = None,
        pair_token_type_ids: torch.Tensor | None = None,
        pair_focus_mask: torch.Tensor | None = None,
        personality: torch.Tensor | None = None,
        emotional_bias: torch.Tensor | None = None,
        history: HistoryBatch | None = None,
        labels: torch.Tensor | None = None,
        label_offsets: torch.Tensor | None = None,
        aspect_labels: torch.Tensor | None = None,
        tag_labels: torch.Tensor | None = None,
        ngrams: torch.Tensor | None = None,
    ) -> EmotionIntensityOutput:
        config = self.config
        states, pooled = self._read(input_ids, attention_mask, token_index)
        output: dict[str, torch.Tensor] = {}
        if config.post_heads:
            present = token_index != MISSING
            logits = self._rate_posts(pooled, states, present, ngrams, personality, emotional_bias, history)
            output.update(logits=logits, levels=choose_levels(logits, config.post_heads, config.cut_points))
        if characters is not None and aspects_given is not None:
            character_states = states.gather(1, characters[..., :1].clamp(min=0).expand(-1, -1, states.shape[-1]))
            output["tag_logits"] = self.tagger(character_states, characters)
            if tag_labels is None and not aspects_given.all():
                aspect_spans = _with_found_spans(aspect_spans, aspects_given, output["tag_logits"], characters)
            if config.aspect_heads:
                terms = _pool_spans(character_states, aspect_spans)
                features = torch.cat([terms, pooled[:, None].expand_as(terms)], -1)
                output["aspect_logits"] = self.aspect_heads(features, config.frequencies)
        else:
            pairs: Any = pair_input_ids, pair_attention_mask, pair_token_type_ids, pair_focus_mask
            output["aspect_logits"] = self._rate_pairs(aspect_spans, pairs, aspect_labels)
        if config.aspect_heads:
            output["aspect_levels"] = choose_levels(output["aspect_logits"], config.aspect_heads, config.cut_points)
        losses = []
        if labels is not None:
            losses.append(intensity_loss(output["logits"], labels, label_offsets))
        if aspect_labels is not None:
            losses.append(intensity_loss(output["aspect_logits"], aspect_labels))
        if tag_labels is not None:
            losses.append(tagging_loss(output["tag_logits"], tag_labels))
        if losses:
            output["loss"] = torch.stack(losses).sum() / len(states)
        return EmotionIntensityOutput(**output, aspect_spans=aspect_spans)
