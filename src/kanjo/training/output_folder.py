"""The output folder: a finished model is never replaced unasked, and an unfinished run resumes."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kanjo.hub.model_files import model_files
from kanjo.modeling.errors import InputError

logger = logging.getLogger(__name__)

UNFINISHED = "unfinished-run.txt"


def _checkpoints(folder: Path) -> list[Path]:
    numbered = [path for path in folder.glob("checkpoint-*") if path.is_dir() and path.name[11:].isdigit()]
    return sorted(numbered, key=lambda path: int(path.name[11:]))


def _is_whole(checkpoint: Path) -> bool:
    """The Trainer writes its state last."""
    try:
        return bool(json.loads((checkpoint / "trainer_state.json").read_bytes()))
    except (OSError, ValueError):
        return False


class OutputFolder:
    def __init__(self, path: str, overwrite: bool, called: str = "--output_dir") -> None:
        self.path, self.overwrite, self._called = Path(path), overwrite, called
        self._marker = self.path / UNFINISHED

    def check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self._called} {self.path} is a file")
        there = model_files(self.path) or ([] if self._marker.exists() else _checkpoints(self.path))
        if there and not self.overwrite:
            what = "a finished model" if (self.path / "processor_config.json").exists() else there[0].name
            raise InputError(f"{self._called} {self.path} holds {what}: choose another folder, or pass --overwrite")

    def checkpoint_to_resume(self, fingerprint: str, asked: str | None) -> str | None:
        """The one that was asked for, or the last whole checkpoint of this very run if it was cut short."""
        if asked and asked.lower() not in ("true", "latest"):
            if not _is_whole(Path(asked)):
                raise InputError(f"--resume_from_checkpoint {asked} is not a whole checkpoint")
            return asked
        whole = [path for path in _checkpoints(self.path) if self._marker.exists() and _is_whole(path)]
        if whole and self._marker.read_text() == fingerprint:
            return str(whole[-1])
        if whole and not self.overwrite:
            raise InputError(
                f"--output_dir {self.path} holds an unfinished run with other data or settings: "
                "repeat that command to resume it, or pass --overwrite"
            )
        return None

    def begin(self, fingerprint: str, resume_from: str | None) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for checkpoint in _checkpoints(self.path):
            if not resume_from or not _is_whole(checkpoint):
                shutil.rmtree(checkpoint)
        self._marker.write_text(fingerprint)
        if resume_from:
            logger.info("Resuming from %s", resume_from)

    def abandon(self) -> None:
        """Leave nothing of a run that failed for good, so that the next needs no --overwrite."""
        for checkpoint in _checkpoints(self.path):
            shutil.rmtree(checkpoint)
        self._marker.unlink()

    @contextmanager
    def finishing(self) -> Iterator[Path]:
        """A folder to save into. The old model gives way only once the new one is whole."""
        staging = self.path / ".saving"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        yield staging
        for old in model_files(self.path):
            old.unlink()
        for new in staging.iterdir():
            new.replace(self.path / new.name)
        staging.rmdir()
        self._marker.unlink(missing_ok=True)
