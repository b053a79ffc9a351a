"""After the last step: cut points, measured results, and the record of how the model was made."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transformers import Trainer

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.datasets_scripts.credits import SAMPLE
from kanjo.datasets_scripts.records import Record
from kanjo.evaluation.ratings import Predictions, Ratings, predict_labelled
from kanjo.evaluation.run import evaluate
from kanjo.evaluation.scores import Scores, score_predictions
from kanjo.modeling.errors import InputError
from kanjo.modeling.pipeline import EmotionIntensityPipeline
from kanjo.modeling.targets import Head

from .arguments import posts_a_step
from .calibration import fit_cut_points, levels_at
from .options import TrainOptions
from .preparation import base_model_name
from .selection import Selection


def _correlation(ratings: Ratings) -> float:
    varies = ratings.scores.std() > 0 and ratings.truth.std() > 0
    return float(np.corrcoef(ratings.scores, ratings.truth)[0, 1]) if varies else 0.0


def _lean_on_readers(analyze: Any, dev: Sequence[Record], before: Predictions) -> Predictions:
    """Average each writer head with the reader's head for the same target, unless dev is the worse for it.

    Writers' labels are one person's each, so their heads learn those people's habits. The readers'
    heads have learnt the text alone, and carry over better to a new writer.
    """
    heads, model = analyze.processor.post_heads, analyze.model
    shared = [head for head in before.ratings if head.group == "writer" and head._replace(group="reader") in heads]
    if not shared or hasattr(model, "fusion"):
        return before
    layer, rows = model.post_heads.linear, [heads.index(head) for head in shared]
    reader_rows = [heads.index(head._replace(group="reader")) for head in shared]
    original = {name: weights.clone() for name, weights in layer.state_dict().items()}
    for weights in layer.state_dict().values():
        weights[rows] = (weights[rows] + weights[reader_rows]) / 2
    after = predict_labelled(analyze, dev)
    if sum(_correlation(after.ratings[head]) - _correlation(before.ratings[head]) for head in shared) > 0:
        return after
    layer.load_state_dict(original)
    return before


def calibrate_and_score(
    model: Any, processor: Any, splits: Mapping[str, Sequence[Record]], counts: Mapping[Head, NDArray[np.int64]]
) -> dict[str, Scores]:
    """Fit the cut points of the heads in `counts` on dev, and score each split through the pipeline that users get."""
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise InputError("training diverged, so nothing was saved: try a lower --learning_rate")
    analyze = EmotionIntensityPipeline(model.eval(), processor=processor, device=model.device)
    dev = predict_labelled(analyze, splits["dev"])
    dev = _lean_on_readers(analyze, splits["dev"], dev) if counts else dev
    for head, levels in counts.items():
        ratings = dev.ratings.get(head)
        cuts = model.config.cut_points[head.name] = fit_cut_points(
            head, levels, ratings.scores if ratings else np.empty(0)
        )
        if ratings:
            ratings.levels = levels_at(head, cuts, ratings.scores)
            for aspect in (aspect for found in dev.found.values() for aspect in found if head.group == "aspects"):
                estimate = aspect["labels"][head.target]
                estimate["level"] = int(levels_at(head, cuts, estimate["score"]))
    return {
        name: score_predictions(dev) if name == "dev" else evaluate(analyze, records)
        for name, records in splits.items()
    }


def describe_run(
    options: TrainOptions,
    corpus: Corpus,
    selection: Selection,
    source: Any,
    trainer: Trainer,
    results: dict[str, Scores],
) -> dict[str, Any]:
    """All of this is published with the model. A backbone that is a kanjo model passes on its data's terms."""
    inherited, arguments = getattr(source, "provenance", {}), trainer.args
    return {
        "base_model": base_model_name(options.backbone) or inherited.get("base_model"),
        "data": corpus.names,
        "credits": corpus.credits + [credit for credit in inherited.get("credits", ()) if credit not in corpus.credits],
        "demo": SAMPLE in corpus.credits,
        "training": {
            "recipe": options.recipe,
            "lora": options.lora,
            "posts": len(selection.train),
            "learning_rate": arguments.learning_rate,
            "batch_size": posts_a_step(arguments),
            "epochs": round(trainer.state.epoch or 0, 2),
            "seed": arguments.seed,
            "bf16": arguments.bf16,
            "processes": arguments.world_size,
        },
        "results": results,
    }
