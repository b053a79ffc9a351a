"""Opening the model that a command names."""

import argparse
from typing import Any

import transformers

from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.inference.loading import pipeline
from kanjo.modeling.targets import DEFAULT_SCALES

from .shared import reading_options


def open_model(arguments: argparse.Namespace, **settings: Any) -> tuple[Any, ReadOptions]:
    """The pipeline, and how to read files that hold labels on its scales."""
    transformers.logging.disable_progress_bar()
    settings.setdefault("device", getattr(arguments, "device", None))
    analyze = pipeline(arguments.model, revision=arguments.revision, **settings)
    return analyze, reading_options(arguments, {**DEFAULT_SCALES, **analyze.model.config.scales})
