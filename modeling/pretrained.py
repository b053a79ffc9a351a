"""How the three models are built, saved and loaded."""

import shutil
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import torch
from transformers import AutoModel, AutoModelForCausalLM, PreTrainedModel
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.utils import logging
from transformers.utils.generic import ModelOutput

from .backbones import is_bag_of_words, is_decoder, load_config, new_backbone, strip_backbone, window_of
from .bag_of_words import BAG_OF_WORDS
from .configuration import FORMAT_VERSION
from .errors import InputError
from .exported import ExportedBackbone
from .instruction import answer_tokens
from .precision import bf16_products
from .tokenization import load_tokenizer

logger = logging.get_logger("transformers.kanjo")

PIPELINE_TASK = "emotion-intensity"
# One module imports all the others, so loading any class as remote code brings the whole folder.
ENTRY_MODULE = "auto"
_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only", "trust_remote_code")
_HEAD_SETTINGS = ("model_type", "scales", "targets", "pooling", "head", "fusion", "personality", "aspect_encoding")


@cache
def code_files() -> list[Path]:
    entry = Path(__file__).with_name(f"{ENTRY_MODULE}.py")
    return [entry, *map(Path, get_relative_import_files(entry))]


@dataclass
class EmotionIntensityOutput(ModelOutput):
    """`logits` are `[posts, heads, levels]` and `aspect_logits` `[posts, aspects, heads, levels]`.

    `levels` are on each target's own scale and follow the cut points, so they can differ from the
    argmax. `aspect_spans` are the given or found spans, for `processor.decode`.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    levels: torch.Tensor | None = None
    aspect_logits: torch.Tensor | None = None
    aspect_levels: torch.Tensor | None = None
    aspect_spans: torch.Tensor | None = None
    tag_logits: torch.Tensor | None = None


class KanjoPreTrainedModel(PreTrainedModel):
    config_class: Any
    auto_classes: tuple[str, ...] = ("AutoModel",)
    supports_gradient_checkpointing = True
    _supports_sdpa = _supports_flash_attn = _supports_flex_attn = True
    # The loss is a mean over the batch, so the Trainer must divide it when it accumulates gradients.
    accepts_loss_kwargs = False
    # Off, a model in eval mode keeps to its weights' own precision even where bf16 is faster.
    predicts_in_bf16 = True

    def __init__(self, config: Any, backbone: Any = None) -> None:
        if config.backbone_config is None:
            raise InputError(f"this is not a kanjo model: build one over it with {type(self).__name__}.from_backbone")
        # The backbone picks its own attention, which need not be one that this wrapper would.
        attention = config.backbone_config._attn_implementation
        super().__init__(config)
        config.backbone_config._attn_implementation = attention
        if config.export:
            backbone = ExportedBackbone(config.backbone_config, config.export)
        self.backbone = strip_backbone(new_backbone(config.backbone_config) if backbone is None else backbone)
        config.backbone_config = self.backbone.config

    def _init_weights(self, module: torch.nn.Module) -> None:
        """New layers keep the start that their constructors gave them."""

    def _backbone_precision(self) -> AbstractContextManager[Any]:
        """The model decides, not the pipeline, so that calling it directly gives the pipeline's results."""
        if self.training or not self.predicts_in_bf16 or self.config.export or self.dtype != torch.float32:
            return nullcontext()
        return bf16_products(self.device, self.config.backbone_config.hidden_size)

    def get_input_embeddings(self) -> Any:
        return self.backbone.get_input_embeddings()

    @classmethod
    def from_backbone(
        cls, name_or_path: str | Path, backbone_options: dict[str, Any] | None = None, **settings: Any
    ) -> Self:
        """A new model over a pretrained backbone, `"bow"`, or the backbone of a kanjo model.

        A kanjo model with the same heads gives those too. `settings` are fields of the config, and
        `backbone_options` go to the backbone's `from_pretrained`.
        """
        name, options = str(name_or_path), dict(backbone_options or {})
        hub_options = {key: value for key, value in options.items() if key in _HUB_OPTIONS}
        source_config = load_config(name, **hub_options)
        if getattr(source_config, "export", None):
            raise InputError(f"{name} is an export, which cannot be trained: use the model that it was made from")
        is_kanjo = hasattr(source_config, "format_version")
        if is_decoder(source_config) or is_bag_of_words(source_config):
            # Neither has a first token that sees the text.
            settings["pooling"] = "mean"
        encoding = settings.get("aspect_encoding", cls.config_class.aspect_encoding)
        instructed = encoding in ("pair", "instruction") and is_decoder(source_config)
        if instructed:
            settings["aspect_encoding"] = "instruction"
        if name == BAG_OF_WORDS:
            source = new_backbone(source_config)
        else:
            loader = AutoModelForCausalLM if instructed and not is_kanjo else AutoModel
            # In bf16 most small updates would round to nothing.
            source = loader.from_pretrained(name, **{"dtype": torch.float32, **options})
        backbone = source.backbone if is_kanjo else source.base_model
        config = cls.config_class(backbone_config=backbone.config, **{"window": window_of(backbone), **settings})
        if instructed:
            config.answer_token_ids = answer_tokens(load_tokenizer(name, **hub_options), config.aspect_heads)
        keeps_heads = is_kanjo and all(getattr(config, key) == getattr(source.config, key) for key in _HEAD_SETTINGS)
        if keeps_heads:
            config.ngram_buckets = source.config.ngram_buckets
        model = cls(config, backbone)
        if keeps_heads:
            model.load_state_dict(source.state_dict())
            config.frequencies = config.frequencies or source.config.frequencies
        elif instructed:
            vocabulary = source.get_input_embeddings() if is_kanjo else source.get_output_embeddings()
            model.get_parameter("aspect_heads.linear.weight").data = (
                vocabulary.weight[config.answer_token_ids[:-1]].detach().float()
            )
        return model

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Reload a saved model. Weights that are not there are an error, never left random."""
        wants_info = kwargs.pop("output_loading_info", False)
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, output_loading_info=True, **kwargs)
        model, info = loaded
        model.predicts_in_bf16 = kwargs.get("dtype") in (None, "auto")
        if missing := sorted(info["missing_keys"]):
            raise InputError(f"{pretrained_model_name_or_path} lacks {len(missing)} weights, such as {missing[0]}")
        if model.config.provenance.get("demo"):
            logger.warning("This is a demo model, trained on kanjo's model-written sample. Do not rely on its results.")
        return (model, info) if wants_info else model

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoModel") -> None:
        """`save_pretrained` writes every auto class, where this would keep only one."""

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, *args: Any, **kwargs: Any) -> None:
        """Save the weights with the code, so that the folder works where kanjo is not installed."""
        self.config.format_version = FORMAT_VERSION if self.config.export or self.config.ngram_buckets else 1
        self.config.auto_map = {
            "AutoConfig": f"{ENTRY_MODULE}.{type(self.config).__name__}",
            **dict.fromkeys(self.auto_classes, f"{ENTRY_MODULE}.{type(self).__name__}"),
        }
        self.config.custom_pipelines = {
            PIPELINE_TASK: {"impl": f"{ENTRY_MODULE}.EmotionIntensityPipeline", "pt": ["AutoModel"], "type": "text"}
        }
        if is_main_process:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            for file in code_files():
                shutil.copyfile(file, Path(save_directory, file.name))
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)
