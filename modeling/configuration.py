"""The three models' configs. All that decides a result, besides the weights, is here."""

from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .bag_of_words import BagOfWordsConfig
from .errors import InputError
from .targets import ASPECTS, DEFAULT_SCALES, VIEWS, Head, list_heads

# Version 2 added exports and n-grams. A model with neither is saved as 1, which older releases read too.
FORMAT_VERSION = 2
PERSONALITY_FUSIONS = ("diff", "prod", "concat", "all", "pc", "pa", "hybrid")
BIAS_FUSIONS = ("peb", "hybrid")
HISTORY_FUSIONS = (*BIAS_FUSIONS, "history")
FUSIONS = ("none", "diff", "prod", "concat", "all", "pc", "pa", "peb", "hybrid", "history")


class KanjoConfig(PreTrainedConfig):
    """What the three configs share.

    Attributes:
        scales: each target's lowest and highest level.
        targets: the targets that the model gives for `writer`, `reader` and `aspects`.
        window: the most tokens that the backbone reads at once.
        pooling: `mean` over tokens, or the papers' `first` token.
        head: `ordinal` (one latent intensity a target), or the papers' `softmax`.
        ngram_buckets: how many hashed character n-grams the post heads read beside the backbone's vector.
        fusion: how the writer's personality or history enters; one of `FUSIONS`.
        personality: the kind, trait names and scale of the profiles that it was trained on.
        aspect_encoding: `span` of the post's one encoding, `pair` of post and term, or `instruction`.
        answer_token_ids: for `instruction`, the token of each level and then the one for "unknown".
        frequencies: by head (`writer.joy`), the share of each level in the training labels.
        cut_points: by head, the scores at which the level steps up. Without them it is the argmax.
        export: in an export, the sizes of what stands in for the backbone's weights.
        provenance: the base model, recipe, data credits and measured results, for the model card.
    """

    sub_configs: ClassVar[dict[str, Any]] = {"backbone_config": AutoConfig}
    has_no_defaults_at_init: ClassVar[bool] = True
    groups: ClassVar[tuple[str, ...]] = ()
    # The Trainer gathers the other outputs for metrics: one for each kind of label.
    keys_to_ignore_at_inference: ClassVar[list[str]] = ["levels", "aspect_levels", "aspect_spans"]

    format_version: int = 1
    backbone_config: Any = None
    scales: dict[str, list[int]] = field(default_factory=lambda: dict(DEFAULT_SCALES))
    targets: dict[str, list[str]] = field(default_factory=dict)
    window: int = 512
    pooling: str = "mean"
    head: str = "ordinal"
    ngram_buckets: int = 0
    fusion: str = "none"
    personality: Any = None
    aspect_encoding: str | None = None
    answer_token_ids: list[int] = field(default_factory=list)
    frequencies: dict[str, list[float]] = field(default_factory=dict)
    cut_points: dict[str, list[float]] = field(default_factory=dict)
    export: dict[str, Any] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"this model has format version {self.format_version}, and this kanjo reads up to "
                f"{FORMAT_VERSION}: upgrade kanjo"
            )
        if isinstance(self.backbone_config, dict):
            settings = dict(self.backbone_config)
            model_type = settings.pop("model_type")
            is_bow = model_type == BagOfWordsConfig.model_type
            self.backbone_config = (
                BagOfWordsConfig(**settings) if is_bow else AutoConfig.for_model(model_type, **settings)
            )
        self.targets = self.targets or {group: list(self.scales) for group in self.groups}
        self._check()
        # Left out, this would reset the backbone's choice of attention.
        kwargs.setdefault("attn_implementation", getattr(self.backbone_config, "_attn_implementation", None))
        super().__post_init__(**kwargs)  # type: ignore[no-untyped-call]

    def _check(self) -> None:
        choices: dict[str, tuple[str | None, ...]] = {
            "pooling": ("mean", "first"),
            "head": ("ordinal", "softmax"),
            "fusion": FUSIONS if "writer" in self.groups else ("none",),
            "aspect_encoding": ("span", "pair", "instruction") if ASPECTS in self.groups else (None,),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} is {getattr(self, name)!r}; this model takes {', '.join(map(str, allowed))}")
        for group, names in self.targets.items():
            if group not in self.groups or not set(names) <= set(self.scales):
                raise InputError(f"targets takes names from `scales`, under {' or '.join(self.groups)}")
        if self.fusion in PERSONALITY_FUSIONS and not self.personality:
            raise InputError(f"the fusion {self.fusion!r} needs `personality`: the kind and scale of its profiles")
        if self.fusion in HISTORY_FUSIONS and not self.targets.get("writer"):
            raise InputError(f"the fusion {self.fusion!r} adapts the writer view, which this model lacks")

    @property
    def post_heads(self) -> list[Head]:
        return list_heads(self.scales, self.targets, VIEWS)

    @property
    def aspect_heads(self) -> list[Head]:
        return list_heads(self.scales, self.targets, [ASPECTS])


class PersonalityFusionConfig(KanjoConfig):
    model_type = "kanjo-sentence"
    groups: ClassVar[tuple[str, ...]] = VIEWS


class AspectEmotionConfig(KanjoConfig):
    model_type = "kanjo-aspect"
    groups: ClassVar[tuple[str, ...]] = (ASPECTS,)
    keys_to_ignore_at_inference: ClassVar[list[str]] = ["logits", *KanjoConfig.keys_to_ignore_at_inference]

    aspect_encoding: str | None = "pair"


class MultiTaskConfig(KanjoConfig):
    model_type = "kanjo-multitask"
    groups: ClassVar[tuple[str, ...]] = (*VIEWS, ASPECTS)

    aspect_encoding: str | None = "span"
