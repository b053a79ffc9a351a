"""The part of a model that rates whole posts, with what is known of their writers."""

from typing import Any

import torch
from torch import nn

from .backbones import pool_posts, read_posts
from .configuration import BIAS_FUSIONS, PERSONALITY_FUSIONS
from .errors import InputError
from .fusions import STREAM_FUSIONS, Fusion, PersonalityStream
from .heads import IntensityHeads, level_frequencies
from .history_batch import HistoryBatch
from .ngrams import NgramFeatures
from .pretrained import KanjoPreTrainedModel
from .questionnaire import ITEMS, TRAITS, scoring_key


def _or_population(values: torch.Tensor | None, population: torch.Tensor, posts: int) -> torch.Tensor:
    """Centred on the population, where a writer who is not known (NaN) therefore stands."""
    if values is None:
        return population.new_zeros(posts, len(population))
    return (values.to(population.dtype) - population).nan_to_num(0)


class PostReader(KanjoPreTrainedModel):
    """Gives a model its `post_heads`, and whichever of the personality stream and a fusion its config asks for."""

    mean_personality: torch.Tensor
    mean_bias: torch.Tensor

    def _add_post_heads(self) -> None:
        config, width = self.config, self.config.backbone_config.hidden_size
        biases = len(config.targets.get("writer", ()))
        if config.fusion in PERSONALITY_FUSIONS:
            inputs = ITEMS if config.personality["kind"] == "answers" else len(TRAITS)
            self.register_buffer("mean_personality", torch.zeros(inputs))
            if config.fusion in STREAM_FUSIONS:
                self.personality_stream = PersonalityStream(inputs, width)
        if config.fusion in BIAS_FUSIONS:
            self.register_buffer("mean_bias", torch.zeros(biases))
        if config.fusion in (*PERSONALITY_FUSIONS, *BIAS_FUSIONS):
            self.fusion = Fusion(config.fusion, width, biases)
            width = self.fusion.width
        if config.ngram_buckets:
            self.ngram_features = NgramFeatures(config.ngram_buckets)
        self.post_heads: nn.Module = IntensityHeads(width + config.ngram_buckets, config.post_heads, config.head)

    def _read(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_index: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each post's token states, and its one vector."""
        with self._backbone_precision():
            states = read_posts(self.backbone, input_ids, attention_mask, token_index)
        return states, pool_posts(states, token_index, input_ids.shape[1], self.config.pooling)

    def _personality_feature(self, personality: torch.Tensor | None, posts: int) -> Any:
        profile = _or_population(personality, self.mean_personality, posts)
        if self.config.fusion in STREAM_FUSIONS:
            # The stream is trained beforehand, on traits alone.
            with torch.no_grad():
                return self.personality_stream(profile)
        return profile @ profile.new_tensor(scoring_key()) if profile.shape[-1] == ITEMS else profile

    def _rate_posts(
        self,
        pooled: torch.Tensor,
        states: torch.Tensor,
        present: torch.Tensor,
        ngrams: torch.Tensor | None,
        personality: torch.Tensor | None,
        emotional_bias: torch.Tensor | None,
        history: HistoryBatch | None,
    ) -> torch.Tensor:
        config, posts = self.config, len(pooled)
        if hasattr(self, "fusion"):
            feature = self._personality_feature(personality, posts) if config.fusion in PERSONALITY_FUSIONS else None
            bias = _or_population(emotional_bias, self.mean_bias, posts) if config.fusion in BIAS_FUSIONS else None
            pooled = self.fusion(pooled, feature, bias, states, present)
        logits = self._apply_heads(pooled, ngrams)
        if history is not None:
            population = level_frequencies(config.post_heads, config.frequencies, logits)
            logits = logits + history.shift(self._probabilities_for_anyone, population)
        return logits

    def _apply_heads(self, features: torch.Tensor, ngrams: torch.Tensor | None) -> torch.Tensor:
        if self.config.ngram_buckets:
            if ngrams is None:
                raise InputError("this model reads `ngrams` too: pass all that its processor gives")
            features = torch.cat([features, self.ngram_features(ngrams)], -1)
        logits: torch.Tensor = self.post_heads(features, self.config.frequencies)
        return logits

    @torch.no_grad()
    def _probabilities_for_anyone(self, batch: Any) -> torch.Tensor:
        _, pooled = self._read(batch["input_ids"], batch["attention_mask"], batch["token_index"])
        return self._apply_heads(pooled, batch.get("ngrams")).softmax(-1)
