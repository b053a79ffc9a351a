"""Emotion intensity and polarity in Japanese posts. Importing kanjo registers its models with the Auto classes."""

from kanjo.inference.loading import pipeline
from kanjo.modeling.auto import (
    AspectEmotionConfig,
    AspectEmotionForSequenceClassification,
    EmotionIntensityPipeline,
    EmotionIntensityProcessor,
    MultiTaskConfig,
    MultiTaskForEmotionIntensity,
    PersonalityFusionConfig,
    PersonalityFusionForEmotionIntensity,
    register,
)
from kanjo.modeling.errors import InputError

__all__ = [
    "AspectEmotionConfig",
    "AspectEmotionForSequenceClassification",
    "EmotionIntensityPipeline",
    "EmotionIntensityProcessor",
    "InputError",
    "MultiTaskConfig",
    "MultiTaskForEmotionIntensity",
    "PersonalityFusionConfig",
    "PersonalityFusionForEmotionIntensity",
    "pipeline",
]

register()
