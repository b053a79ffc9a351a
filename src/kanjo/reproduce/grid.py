"""Many training runs whose scores are kept, so that an interrupted grid goes on where it stopped."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.evaluation.scores import Scores
from kanjo.modeling.errors import InputError
from kanjo.training.fingerprint import run_fingerprint
from kanjo.training.options import TrainOptions
from kanjo.training.run import train

logger = logging.getLogger(__name__)

Figures = dict[str, float | None]


@dataclass
class Grid:
    """`options` are common to all runs. Only scores are kept, not models."""

    options: TrainOptions
    backbones: Sequence[str]
    seeds: int
    split: str

    def run(self, corpus: Corpus, seed: int, **changes: Any) -> Scores:
        if not corpus.split(self.split):
            raise InputError(f"{', '.join(corpus.names)}: no post is in the {self.split} split")
        overrides = {**changes.pop("overrides", {}), **self.options.overrides, "seed": seed, "do_predict": True}
        options = replace(self.options, **changes, overrides=overrides, overwrite=True)
        key = run_fingerprint(options, corpus.records)
        saved = Path(self.options.output_dir, "runs", f"{options.task}-{options.fusion}-{seed}-{key[:16]}.json")
        if not saved.exists():
            logger.info("Training %s on %s, fusion %s, seed %d", options.task, options.backbone, options.fusion, seed)
            work = saved.with_suffix("")
            results = train(replace(options, output_dir=str(work)), corpus, may_collapse=True)
            (work / "scores.json").write_text(json.dumps(results))
            (work / "scores.json").replace(saved)
            shutil.rmtree(work)
        scores: Scores = json.loads(saved.read_text()).get(self.split, {})
        return scores


def average(runs: Sequence[Scores]) -> Figures:
    """Each QWK's mean over seeds. From five seeds up, its best and worst are dropped, as in the personality paper."""
    figures: Figures = {}
    for name in runs[0]:
        values = [run[name]["qwk"] for run in runs]
        figures[name] = None if None in values else float(np.mean(sorted(values)[1:-1] if len(values) >= 5 else values))
    if len(runs) > 1 and figures.get("pooled") is not None:
        figures["pooled sd"] = float(np.std([run["pooled"]["qwk"] for run in runs], ddof=1))
    return figures
