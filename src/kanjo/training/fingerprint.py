"""Telling whether two runs are the same run."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from kanjo.datasets_scripts.records import Record

from .options import TrainOptions


def run_fingerprint(options: TrainOptions, records: Iterable[Record], profiles: Any = None) -> str:
    """Equal for the same settings, rows and profiles, wherever the files lie."""
    overrides = {key: value for key, value in options.overrides.items() if key != "resume_from_checkpoint"}
    settings = asdict(replace(options, output_dir="", data=(), overwrite=False, overrides=overrides))
    rows = [{**record, "origin": None} for record in records]
    return hashlib.sha256(json.dumps([settings, rows, profiles], default=str, sort_keys=True).encode()).hexdigest()
