"""The classes that a checkpoint's `auto_map` names, and their registration with transformers."""

import transformers
from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration import AspectEmotionConfig, MultiTaskConfig, PersonalityFusionConfig
from .modeling_aspect import AspectEmotionForSequenceClassification
from .modeling_multitask import MultiTaskForEmotionIntensity
from .modeling_sentence import PersonalityFusionForEmotionIntensity
from .pipeline import EmotionIntensityPipeline
from .pretrained import PIPELINE_TASK, KanjoPreTrainedModel
from .processing import EmotionIntensityProcessor

__all__ = [
    "MODELS",
    "AspectEmotionConfig",
    "AspectEmotionForSequenceClassification",
    "EmotionIntensityPipeline",
    "EmotionIntensityProcessor",
    "MultiTaskConfig",
    "MultiTaskForEmotionIntensity",
    "PersonalityFusionConfig",
    "PersonalityFusionForEmotionIntensity",
    "register",
]

MODELS: dict[str, type[KanjoPreTrainedModel]] = {
    "sentence": PersonalityFusionForEmotionIntensity,
    "aspect": AspectEmotionForSequenceClassification,
    "multitask": MultiTaskForEmotionIntensity,
}


def register() -> None:
    """Let the Auto classes load kanjo models with no remote code."""
    for model in MODELS.values():
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoProcessor.register(config, EmotionIntensityProcessor, exist_ok=True)
        for auto_class in model.auto_classes:
            getattr(transformers, auto_class).register(config, model, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(PIPELINE_TASK, EmotionIntensityPipeline, pt_model=AutoModel, type="text")
