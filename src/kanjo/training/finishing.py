"""After the last step: n-grams, calibration, cut points, and the record of how the model was made."""

from typing import Any

from transformers import Trainer

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.datasets_scripts.credits import SAMPLE
from kanjo.evaluation.scores import Scores

from .arguments import posts_a_step
from .calibration import calibrate, lean_on_readers
from .dev_metrics import Counts, Rated
from .fitting import Fitted
from .ngram_weights import add_ngrams
from .options import TrainOptions
from .preparation import base_model_name
from .recipes import Recipe
from .selection import Selection


def _count_new_writers(fitted: Fitted) -> int:
    known, probed = ({each.record.get("writer_id") for each in posts} for posts in (fitted.train, fitted.probes))
    return len(probed - known - {None})


def finish_heads(model: Any, processor: Any, fitted: Fitted, recipe: Recipe, counts: Counts) -> list[Rated]:
    """Calibrate every head on dev, and fit the cut points of those in `counts`. Returns dev as it is rated now."""
    device, frequencies, finished = model.device, model.config.frequencies, []
    for name, trained in fitted.rated.items():
        layer, rated = getattr(model, name).cpu(), trained
        if name == "post_heads":
            # A model that is trained further has gone on learning the n-grams that it came with.
            if recipe.adds_ngrams and not model.config.ngram_buckets:
                rated = add_ngrams(model, processor, fitted.train, fitted.probes, rated)
            if layer.ordinal and not hasattr(model, "fusion"):
                rated = lean_on_readers(layer, frequencies, rated)
        finished.append(calibrate(layer, frequencies, rated, _count_new_writers(fitted)))
        model.config.cut_points.update(finished[-1].cut_points(counts))
    model.to(device)
    return finished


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
            "frozen_layers": options.frozen_layers,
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
