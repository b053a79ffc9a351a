"""Making, checking and saving an export."""

import logging
from collections.abc import Sequence
from typing import Any

from kanjo.datasets_scripts.records import Record
from kanjo.hub.model_files import save_model
from kanjo.modeling.errors import InputError
from kanjo.modeling.pipeline import EmotionIntensityPipeline
from kanjo.training.output_folder import OutputFolder

from .comparison import Comparison, compare, mean_score_change
from .conversion import to_export

logger = logging.getLogger(__name__)

EXPECTED_QWK_LOSS = 0.01
# Rounding to int8 moves a score by a few hundredths of a level. This much is a conversion gone wrong.
_MOST_SCORE_CHANGE = 0.1


def export(analyze: Any, folder: OutputFolder, records: Sequence[Record]) -> Comparison | None:
    logger.info("Converting the backbone")
    exported = EmotionIntensityPipeline(to_export(analyze), processor=analyze.processor, device=analyze.device)
    change = mean_score_change([analyze, exported])
    if not change <= _MOST_SCORE_CHANGE:
        raise InputError(f"in int8 this backbone's scores move by {change:.2f} of a level, so nothing was saved")
    logger.info("On sample posts, scores move by %.3f of a level on average", change)
    comparison = compare([analyze, exported], records) if records else None
    if comparison and comparison.worst_loss > EXPECTED_QWK_LOSS:
        logger.warning(
            "The export loses up to %.3f on these %d posts. Below some thousands, chance alone can do that.",
            comparison.worst_loss,
            len(records),
        )
    with folder.finishing() as staging:
        save_model(staging, exported.model, exported.processor)
    return comparison
