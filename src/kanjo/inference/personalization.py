"""The `--personality` and `--history` files, checked against the model that is to use them."""

from typing import Any

from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.profiles import read_profiles
from kanjo.datasets_scripts.writers import Writers, check_profiles, read_history, summarise_histories
from kanjo.modeling.configuration import HISTORY_FUSIONS, PERSONALITY_FUSIONS
from kanjo.modeling.errors import InputError, located


def load_writers(processor: Any, personality: str | None, history: str | None, options: ReadOptions) -> Writers:
    fusion, writers = processor.settings["fusion"], Writers()
    for option, file, fusions in (
        ("personality", personality, PERSONALITY_FUSIONS),
        ("history", history, HISTORY_FUSIONS),
    ):
        if file and fusion not in fusions:
            raise InputError(f"--{option} needs a model trained with --fusion {' | '.join(fusions)}, not {fusion}")
    if personality:
        writers.profiles = read_profiles(personality, options)
        with located(personality):
            check_profiles(writers.profiles, processor.settings["personality"])
    if history:
        writers.histories = summarise_histories(read_history(history, options), processor.writer_heads)
    return writers
