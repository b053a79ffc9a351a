"""After the last step: calibration, cut points, and the record of how the model was made."""

from typing import Any

from transformers import Trainer

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.datasets_scripts.credits import SAMPLE
from kanjo.evaluation.scores import Scores

from .arguments import posts_a_step
from .calibration import calibrate, lean_on_readers
from .collapse import UselessModelError
from .dev_metrics import Counts, Rated
from .options import TrainOptions
from .preparation import base_model_name
from .selection import Selection


def finish_heads(model: Any, dev: dict[str, Rated], counts: Counts) -> list[Rated]:
    """Calibrate every head on dev, and fit the cut points of those in `counts`. Returns dev as it is rated now."""
    device, finished = model.device, []
    if not all(weights.isfinite().all() for weights in (*model.parameters(), *(each.logits for each in dev.values()))):
        raise UselessModelError("training diverged, so nothing was saved: try a lower --learning_rate")
    for name, trained in dev.items():
        layer, frequencies = getattr(model, name).cpu(), model.config.frequencies
        leans = name == "post_heads" and layer.ordinal and not hasattr(model, "fusion")
        rated = calibrate(layer, frequencies, lean_on_readers(layer, frequencies, trained) if leans else trained)
        model.config.cut_points.update(rated.cut_points(counts))
        layer.to(device)
        finished.append(rated)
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
