"""Table 2 of the personality paper."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.datasets_scripts.profiles import read_profiles
from kanjo.datasets_scripts.splits import HISTORY_SHARE
from kanjo.modeling.bag_of_words import BAG_OF_WORDS
from kanjo.modeling.configuration import BIAS_FUSIONS, PERSONALITY_FUSIONS
from kanjo.modeling.targets import EMOTIONS
from kanjo.training.selection import select

from .grid import Grid, average
from .paper_tables import PaperTable
from .published import TABLE_2

PAPER_FUSIONS = tuple(TABLE_2["BERT"])
_COLUMNS = (*EMOTIONS, "pooled")


def shuffle_profiles(corpus: Corpus, seed: int) -> Corpus:
    """The control: every writer gets another writer's profile."""
    profiles = {record["writer_id"]: record["personality"] for record in corpus.records if "personality" in record}
    writers = random.Random(seed).sample(sorted(profiles), len(profiles))
    swapped = {writer: profiles[other] for writer, other in zip(writers, [*writers[1:], writers[0]], strict=True)}
    records = [{**r, "personality": swapped[r["writer_id"]]} if "personality" in r else r for r in corpus.records]
    return replace(corpus, records=records)


def _possible(fusions: Sequence[str], corpus: Corpus, table: PaperTable) -> Sequence[str]:
    needs = {
        "a personality table (--personality)": (PERSONALITY_FUSIONS, lambda r: "personality" in r),
        "readers' labels and writer ids": (BIAS_FUSIONS, lambda r: {"writer_id", "writer", "reader"} <= r.keys()),
    }
    for what, (needing, has_it) in needs.items():
        if (skipped := [f for f in fusions if f in needing]) and not any(map(has_it, corpus.records)):
            table.notes.append(f"Not run, for want of {what}: {', '.join(skipped)}.")
            fusions = [fusion for fusion in fusions if fusion not in skipped]
    return fusions


def reproduce_personality(grid: Grid, corpus: Corpus, fusions: Sequence[str], with_control: bool) -> str:
    if grid.options.personality:
        profiles = read_profiles(grid.options.personality, grid.options.reading)
        records = [
            {**record, "personality": profiles[writer]} if (writer := record.get("writer_id")) in profiles else record
            for record in corpus.records
        ]
        corpus = replace(corpus, records=records)
    grid = replace(grid, options=replace(grid.options, personality=None, views=["writer"], history_share=HISTORY_SHARE))
    table = PaperTable(2, "the writer's intensity, by fusion", ["backbone", "fusion"])
    fusions = _possible(fusions, corpus, table)
    for fusion in fusions:
        # A mistake in the data should show now, not hours into the grid.
        select(replace(grid.options, fusion=fusion), corpus)
    has_emotions = set(EMOTIONS) & set(grid.options.reading.scales)
    readers = {}
    for backbone in grid.backbones:
        name, stands_for = Path(backbone).name, "BoW" if backbone == BAG_OF_WORDS else "BERT"
        for fusion in fusions:
            for shuffled in (False, True) if with_control and fusion in PERSONALITY_FUSIONS else (False,):
                runs = [
                    grid.run(
                        shuffle_profiles(corpus, seed) if shuffled else corpus, seed, backbone=backbone, fusion=fusion
                    )
                    for seed in range(grid.seeds)
                ]
                table.add_measured([name, fusion + ", shuffled" * shuffled], average([run["writer"] for run in runs]))
                readers = runs[0].get("human_readers", {})
            if has_emotions:
                table.add_published([stands_for, fusion], _COLUMNS, TABLE_2[stands_for][fusion])
    for reader, scores in readers.items():
        table.add_measured(["human", reader], average([scores]))
        if has_emotions and reader in TABLE_2["human"]:
            table.add_published(["human", reader], _COLUMNS, TABLE_2["human"][reader])
    return table.write(grid, corpus)
