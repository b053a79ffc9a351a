"""Emotion intensity and polarity in Japanese posts. Importing kanjo registers its models with the Auto classes."""

import sys
from pathlib import Path

from kanjo.modeling.errors import InputError

# torch and transformers take seconds to import, and many commands need neither. Those that do import them.
_IS_THE_COMMAND = Path(sys.argv[0] if sys.argv else "").stem == "kanjo" or sys.orig_argv[1:3] == ["-m", "kanjo"]

if not _IS_THE_COMMAND:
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
