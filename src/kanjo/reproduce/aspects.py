"""Tables 7 and 8 of the aspect paper."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.modeling.backbones import is_decoder
from kanjo.modeling.targets import ASPECTS, EMOTIONS, VIEWS
from kanjo.training.preparation import backbone_config
from kanjo.training.selection import select

from .grid import Figures, Grid, average
from .paper_tables import PaperTable
from .published import TABLE_7, TABLE_8

_COLUMNS = (*EMOTIONS, "polarity")


def reproduce_aspects(grid: Grid, corpus: Corpus) -> str:
    select(replace(grid.options, task="aspect"), corpus)
    # The baseline sees the same posts as the multi-task model.
    corpus = replace(corpus, records=[record for record in corpus.records if ASPECTS in record])

    def measure(group: str, backbone: str, **changes: Any) -> Figures:
        batch = {"per_device_train_batch_size": 8 if is_decoder(backbone_config(backbone)) else 16}
        runs = [grid.run(corpus, seed, backbone=backbone, overrides=batch, **changes) for seed in range(grid.seeds)]
        return average([run.get(group, {}) for run in runs])

    terms = PaperTable(7, "aspect terms", ["backbone"])
    for backbone in grid.backbones:
        terms.add_measured([Path(backbone).name], measure(ASPECTS, backbone, task="aspect"))
    for model, values in TABLE_7.items():
        terms.add_published([model], _COLUMNS, values)
    first = terms.write(grid, corpus)

    posts = PaperTable(
        8, 'whole posts, without aspects (sentence) and "w/ word" (multitask)', ["view", "backbone", "task"]
    )
    for view in VIEWS:
        if any(view in record for record in corpus.split("train")):
            for backbone in grid.backbones:
                for task in ("sentence", "multitask"):
                    posts.add_measured(
                        [view, Path(backbone).name, task], measure(view, backbone, task=task, views=[view])
                    )
        else:
            posts.notes.append(f"Not run for the {view} view: no post has both aspects and {view} labels.")
        for keys, values in TABLE_8[view].items():
            posts.add_published([view, *keys], _COLUMNS, values)
    return f"{first}\n\n{posts.write(grid, corpus)}"
