"""Emotion intensity and polarity in Japanese posts. Importing kanjo registers its models with the Auto classes."""

from kanjo import start_up
from kanjo.modeling.errors import InputError

# A command imports what it needs itself.
if not start_up.is_the_command():
    with start_up.importing():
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
        )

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
