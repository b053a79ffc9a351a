"""The `emotion-intensity` pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

from .errors import InputError
from .examples import Batch, Example, plan_batches
from .exported import EXPORT_BATCH_TOKENS
from .precision import keeping_cast_weights
from .processing import Post
from .targets import Result

BLOCK_POSTS = 2048


class EmotionIntensityPipeline(Pipeline):
    """A post gives a result, a list gives a list, and any other iterable gives an iterator, in order."""

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False
    processor: Any

    def __call__(self, inputs: Post | Iterable[Post], *, batch_size: int | None = None) -> Any:  # type: ignore[override]
        if isinstance(inputs, str | Mapping):
            return next(self._stream([inputs], None))
        if not isinstance(inputs, Iterable):
            raise InputError("a post is a string, or a record whose `text` is a string")
        if hasattr(inputs, "columns"):
            raise InputError('a table iterates over its column names: pass table["text"] or table.to_dict("records")')
        results = self._stream(inputs, batch_size or self._batch_size)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _stream(self, posts: Iterable[Post], batch_size: int | None) -> Iterator[Result]:
        remaining, done = iter(posts), 0
        most_tokens = EXPORT_BATCH_TOKENS if self.model.config.export else None
        while examples := self.processor.encode(islice(remaining, BLOCK_POSTS), first_number=done + 1):
            results: dict[int, Result] = {}
            with keeping_cast_weights(self.device):
                for indices in plan_batches(examples, self.device, batch_size, most_tokens):
                    batch = self.preprocess([examples[index] for index in indices])
                    results.update(zip(indices, self.postprocess(self._forward(batch)), strict=True))
            yield from (results[index] for index in range(len(examples)))
            done += len(examples)

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {}, {}

    def preprocess(self, input_: Sequence[Example], **parameters: Any) -> Any:
        return self.processor.collate(input_)

    def _forward(self, input_tensors: Batch, **parameters: Any) -> Any:  # type: ignore[override]
        # Under `inference_mode`, autocast would cast every weight again for each batch.
        with torch.no_grad():
            return self.model(**input_tensors.to(self.device)), input_tensors

    def postprocess(self, model_outputs: Any, **parameters: Any) -> Any:
        return self.processor.decode(*model_outputs)

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """The stock method leaves out the processor."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)
