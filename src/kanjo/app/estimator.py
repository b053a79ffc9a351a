"""The model behind the pages."""

import threading
from typing import Any

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.targets import DEFAULT_SCALES, Result


class Estimator:
    def __init__(self, analyze: Any) -> None:
        self._analyze, self._lock = analyze, threading.Lock()
        self._config = config = analyze.model.config
        # `history` has no weights of its own, so a model with no fusion can adapt as it is.
        if config.fusion == "none" and config.targets.get("writer"):
            config.fusion = analyze.processor.settings["fusion"] = "history"
        self.finds_aspects: bool = config.aspect_encoding == "span"

    def describe(self) -> dict[str, Any]:
        config = self._config
        return {
            "scales": config.scales,
            "adapts": config.targets["writer"] if config.fusion == "history" else [],
            "takes_terms": config.aspect_encoding in ("pair", "instruction"),
            "demo": bool(config.provenance.get("demo")),
        }

    def __call__(self, records: list[Record]) -> list[Result]:
        with self._lock:
            results: list[Result] = self._analyze(records)
        return results

    def suggest(self, text: str) -> list[Record]:
        """The aspects that the model finds, with those of its labels that are on the annotators' scales."""
        usable = [name for name, scale in self._config.scales.items() if list(scale) == DEFAULT_SCALES.get(name)]
        return [
            {**aspect, "labels": {name: each["level"] for name, each in aspect["labels"].items() if name in usable}}
            for aspect in self([{"text": text}])[0]["aspects"]
        ]
