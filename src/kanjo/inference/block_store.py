"""Finished blocks, kept beside the output until it is whole, so that a killed run resumes."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from kanjo.datasets_scripts.json_rows import json_line
from kanjo.modeling.targets import Result


class BlockStore:
    """Blocks lie in a folder named after `fingerprint`, so those of another input or model are never used."""

    def __init__(self, output: Path, fingerprint: str) -> None:
        self.root = output.with_name(f".{output.name}.kanjo-partial")
        self._folder = self.root / fingerprint
        self._folder.mkdir(parents=True, exist_ok=True)

    def __contains__(self, number: int) -> bool:
        return (self._folder / f"{number}.jsonl").exists()

    def put(self, number: int, results: Sequence[Result]) -> None:
        unfinished = self._folder / f"{number}.writing"
        unfinished.write_bytes(b"".join(map(json_line, results)))
        unfinished.replace(self._folder / f"{number}.jsonl")

    def results(self) -> Iterator[Result]:
        for number in range(len(list(self._folder.glob("*.jsonl")))):
            with (self._folder / f"{number}.jsonl").open("rb") as block:
                yield from map(json.loads, block)

    def remove(self) -> None:
        shutil.rmtree(self.root)
