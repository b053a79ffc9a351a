"""Scoring a file in fixed blocks of rows.

Batches are formed within a block, and processes and resumed runs take whole blocks, so the
results do not depend on how a run was divided.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from tqdm import tqdm

from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.writers import Writers
from kanjo.modeling.pipeline import BLOCK_POSTS
from kanjo.modeling.targets import Result
from kanjo.modeling.text import exceeded_limit

from .input_file import InputFile


def _score(analyze: Any, records: Sequence[Record], bar: Any) -> list[Result]:
    errors = [exceeded_limit(record["text"], len(record.get("aspects", ()))) for record in records]
    results = iter(analyze([record for record, error in zip(records, errors, strict=True) if not error]))
    bar.update(len(records))
    return [
        {**{key: record[key] for key in ("id", "text") if key in record}, "error": error} if error else next(results)
        for record, error in zip(records, errors, strict=True)
    ]


def score_blocks(
    analyze: Any, file: InputFile, writers: Writers, wanted: Callable[[int], bool], progress: bool
) -> Iterator[tuple[int, list[Result]]]:
    """The number and the results of each block that is `wanted`."""
    rows = file.rows()
    with tqdm(total=file.length, unit="post", disable=not progress, delay=1) as bar:
        for number, block in enumerate(iter(lambda: list(islice(rows, BLOCK_POSTS)), [])):
            if wanted(number):
                yield number, _score(analyze, [writers.join(file.parse(row)) for row in block], bar)
            else:
                bar.update(len(block))
