"""A file in, a result a row out."""

import hashlib
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from accelerate import PartialState

from kanjo.datasets_scripts.records import ASPECT_FIELDS, WRITER_FIELDS
from kanjo.datasets_scripts.writers import Writers
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import Result

from .block_store import BlockStore
from .input_file import InputFile
from .output_formats import SUFFIXES, aspects_path, write_json, write_output
from .result_tables import ResultTables
from .scoring import score_blocks
from .sheets import check_xlsx_limits

logger = logging.getLogger(__name__)


def fields_for(processor: Any) -> list[str]:
    """A column that the model has no use for is only carried through, whatever it holds."""
    aspects = ASPECT_FIELDS if processor.settings["aspect_encoding"] else ()
    return ["id", "text", *aspects, *(WRITER_FIELDS if processor.settings["fusion"] != "none" else ())]


def check_output(output: Path, inputs: Iterable[str | None]) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"--output {output}: the name ends in one of {', '.join(SUFFIXES)}")
    if output.is_dir():
        raise InputError(f"--output {output} is a folder")
    for name in filter(None, inputs):
        if Path(name).exists() and any(
            path.exists() and path.samefile(name) for path in (output, aspects_path(output))
        ):
            raise InputError(f"--output {output} would replace the input {name}: choose another name")


def _fingerprint(analyze: Any, file: InputFile, others: Sequence[str]) -> str:
    """Tells this job from any other: its files' bytes, its options, and the model's settings and weights."""
    digest = hashlib.sha256(f"{file.options}{analyze.model.config.to_json_string()}".encode())
    for weights in analyze.model.state_dict().values():
        digest.update(weights.flatten()[:: max(1, weights.numel() // 256)].float().cpu().numpy().tobytes())
    for path in (file.path, *map(Path, others)):
        for part in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if part.is_file():
                with part.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:32]


def _counted(results: Iterable[Result]) -> Iterator[Result]:
    counts = Counter[str]()
    for result in results:
        counts.update(["rows", *(key for key in ("error", "personalized") if result.get(key))])
        yield result
    personalized = f", {counts['personalized']:,} of them personalised" * bool(counts["personalized"])
    refused = f"; {counts['error']:,} refused (see `error`)" * bool(counts["error"])
    logger.info("Rows scored: %s%s%s", f"{counts['rows'] - counts['error']:,}", personalized, refused)


def predict_to_stdout(analyze: Any, file: InputFile, writers: Writers) -> None:
    results = (result for _, block in score_blocks(analyze, file, writers, lambda _: True, True) for result in block)
    write_json(sys.stdout.buffer, file, zip(file.rows(), _counted(results), strict=True))
    sys.stdout.flush()


def predict_to_file(
    analyze: Any,
    file: InputFile,
    writers: Writers,
    output: Path,
    writer_files: Sequence[str],
    state: PartialState | None,
) -> None:
    """An existing output gives way only to a whole new one. `state` is given under `accelerate launch`."""
    tables = ResultTables(file, analyze.processor)
    if output.suffix.lower() == ".xlsx":
        check_xlsx_limits(file, tables)
    store = BlockStore(output, _fingerprint(analyze, file, writer_files))
    rank, processes = (state.process_index, state.num_processes) if state else (0, 1)
    if processes > 1:
        logger.info("%d processes share the blocks", processes)
    for number, results in score_blocks(
        analyze, file, writers, lambda n: n % processes == rank and n not in store, rank == 0
    ):
        store.put(number, results)
    if state:
        state.wait_for_everyone()
    if rank == 0:
        whole = store.root / output.name
        write_output(whole, tables, zip(file.rows(), _counted(store.results()), strict=True))
        if aspects_path(whole).exists():
            aspects_path(whole).replace(aspects_path(output))
        whole.replace(output)
        store.remove()
