"""Records to model inputs, and model outputs to results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import ProcessorMixin

from .characters import describe_characters, tag_characters
from .configuration import BIAS_FUSIONS, PERSONALITY_FUSIONS
from .decoding import decode
from .errors import InputError, located
from .examples import Batch, Example, collate, plan_batches
from .history import InlineHistories
from .history_batch import HistoryBatch
from .instruction import build_prompt
from .labels import encode_aspect_labels, encode_post_labels
from .ngrams import hash_ngrams
from .pairs import encode_pairs, encode_prompts
from .pretrained import ENTRY_MODULE
from .questionnaire import ITEMS, TRAITS, encode_profile
from .spans import locate_aspect
from .targets import ASPECTS, MISSING, VIEWS, Result, list_heads
from .text import check_limits, clean_text
from .tokenization import TextSplitter, Tokens, load_tokenizer
from .windows import split_into_windows

Post = str | Mapping[str, Any]
_CONFIG_FIELDS = ("scales", "targets", "window", "head", "ngram_buckets", "fusion", "personality", "aspect_encoding")
_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only", "force_download", "subfolder")


def _as_record(post: Any) -> Mapping[str, Any]:
    record = {"text": post} if isinstance(post, str) else post
    if not isinstance(record, Mapping) or not isinstance(record.get("text"), str):
        raise InputError("a post is a string, or a record whose `text` is a string")
    check_limits(record["text"])
    return record


class EmotionIntensityProcessor(ProcessorMixin):
    """The text side of all three models.

    >>> batch = processor(["新しい靴は最高"], return_tensors="pt")  # doctest: +SKIP
    >>> processor.decode(model(**batch), batch)  # doctest: +SKIP
    """

    def __init__(self, tokenizer: Any, settings: dict[str, Any]) -> None:
        super().__init__(tokenizer)  # type: ignore[no-untyped-call]
        self.settings = settings
        self.auto_map = {"AutoProcessor": f"{ENTRY_MODULE}.{type(self).__name__}"}
        self.post_heads = list_heads(settings["scales"], settings["targets"], VIEWS)
        self.aspect_heads = list_heads(settings["scales"], settings["targets"], [ASPECTS])
        self.writer_heads = [head for head in self.post_heads if head.group == "writer"]

    @classmethod
    def from_backbone(cls, name_or_path: str | Path, config: Any, **hub_options: Any) -> Self:
        """The processor for a model that `from_backbone` built over the same backbone."""
        tokenizer = load_tokenizer(str(name_or_path), **hub_options)
        settings = {name: getattr(config, name) for name in _CONFIG_FIELDS}
        settings["reads_posts"] = "writer" in config.groups
        if config.aspect_encoding == "instruction":
            settings["prompt"] = build_prompt(tokenizer, config.aspect_heads)
        return cls(tokenizer, settings)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Self:
        name = str(pretrained_model_name_or_path)
        hub_options = {key: value for key, value in kwargs.items() if key in _HUB_OPTIONS and value is not None}
        saved, _ = cls.get_processor_dict(name, **hub_options)
        if "settings" not in saved:
            raise InputError(f"{name} holds no kanjo processor")
        return cls(load_tokenizer(name, **hub_options), saved["settings"])

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoProcessor") -> None:
        """The code is saved with the model, and `auto_map` is already set."""

    @property
    def label_names(self) -> list[str]:
        """For `TrainingArguments`: the labels in a batch, in the order of the model's logits."""
        tags = self.settings["aspect_encoding"] == "span"
        present = {"labels": self.post_heads, "aspect_labels": self.aspect_heads, "tag_labels": tags}
        return [name for name, wanted in present.items() if wanted]

    def __call__(self, text: Post | Iterable[Post], return_tensors: str = "pt") -> Batch:
        if return_tensors != "pt":
            raise InputError('the models run on PyTorch: return_tensors is "pt"')
        return self.collate(self.encode([text] if isinstance(text, str | Mapping) else text))

    def encode(self, posts: Iterable[Post], with_labels: bool = False, first_number: int = 1) -> list[Example]:
        """One example a post. A list of them is a dataset for the Trainer, with `collate` as its collator."""
        places, examples = [], []
        for number, post in enumerate(posts, first_number):
            places.append((isinstance(post, Mapping) and post.get("origin")) or f"post {number}")
            with located(places[-1]):
                record = _as_record(post)
            examples.append(Example(record, clean_text(record["text"])))
        splitter = TextSplitter(self.tokenizer)
        texts = [example.clean.text for example in examples]
        histories = InlineHistories(self.writer_heads)
        for place, example, tokens in zip(
            places, examples, splitter(texts, bool(self.settings["aspect_encoding"])), strict=True
        ):
            with located(place):
                if self.settings["reads_posts"]:
                    example.windows = split_into_windows(tokens.ids, splitter.single_frame, self.settings["window"])
                if buckets := self.settings.get("ngram_buckets"):
                    example.arrays["ngrams"] = hash_ngrams(example.clean.text, buckets)
                if self.settings["aspect_encoding"]:
                    self._add_aspects(example, tokens, splitter, with_labels)
                self._add_writer(example, histories)
                if with_labels and self.post_heads:
                    soft = self.settings["head"] == "ordinal"
                    example.arrays["labels"] = encode_post_labels(example.record, self.post_heads, soft)
        return examples

    def collate(self, examples: Sequence[Example]) -> Batch:
        if not examples:
            raise InputError("a batch needs at least one post")
        batch = collate(examples, self.settings["window"], self.settings["aspect_encoding"] == "instruction")
        if any(example.earlier and example.personalized for example in examples):
            batch["history"] = HistoryBatch([each.earlier for each in examples if each.earlier], self._text_batches)
        return batch

    def decode(self, output: Mapping[str, Any], batch: Batch) -> list[Result]:
        """One result a post, in order."""
        return decode(output, batch.examples, self.post_heads, self.aspect_heads)

    def _text_batches(self, texts: list[str], device: torch.device) -> Iterator[tuple[list[str], Any]]:
        examples = self.encode(texts)
        for indices in plan_batches(examples, device):
            yield [texts[index] for index in indices], self.collate([examples[index] for index in indices]).to(device)

    def _add_aspects(self, example: Example, tokens: Tokens, splitter: TextSplitter, with_labels: bool) -> None:
        encoding, window, text = self.settings["aspect_encoding"], self.settings["window"], example.clean.text
        given = example.record.get("aspects")
        if given is None and not self.settings["reads_posts"]:
            raise InputError('this model rates given aspects: pass {"text": ..., "aspects": [{"term": ...}]}')
        if not isinstance(given, list | tuple | None):
            raise InputError("`aspects` is a list")
        found = [(span, aspect) for aspect in given or () for span in locate_aspect(example.record["text"], aspect)]
        check_limits(text, len(found))
        example.spans = None if given is None else [span for span, _ in found]
        spans = [example.clean.from_original(*span) for span, _ in found]
        arrays = example.arrays
        arrays["aspect_spans"] = np.array(spans, dtype=np.int64).reshape(-1, 2)
        if with_labels and self.aspect_heads:
            arrays["aspect_labels"] = encode_aspect_labels([aspect for _, aspect in found], self.aspect_heads)
        if encoding == "pair":
            example.pairs = encode_pairs(splitter, text, tokens, spans, window)
        elif encoding == "instruction":
            example.pairs = encode_prompts(splitter, text, spans, window, self.settings["prompt"])
        elif example.windows:
            arrays["aspects_given"] = np.array(given is not None)
            arrays["characters"] = describe_characters(text, tokens.spans, example.windows.token_places)
            if with_labels:
                # A post that was not annotated for aspects says nothing about where they are.
                arrays["tag_labels"] = (
                    np.full(len(text), MISSING) if given is None else tag_characters(len(text), spans)
                )

    def _add_writer(self, example: Example, histories: InlineHistories) -> None:
        fusion, arrays = self.settings["fusion"], example.arrays
        profile, history = example.record.get("personality"), example.record.get("history")
        if fusion != "none" or profile is not None or history is not None:
            example.personalized = False
        if fusion in PERSONALITY_FUSIONS:
            expected = self.settings["personality"]
            unknown = np.full(ITEMS if expected["kind"] == "answers" else len(TRAITS), np.nan)
            arrays["personality"] = (unknown if profile is None else encode_profile(profile, expected)).astype(
                np.float32
            )
            example.personalized = profile is not None
        if fusion in BIAS_FUSIONS:
            arrays["emotional_bias"] = (
                histories[history].earlier_than(example.record).emotional_bias().astype(np.float32)
            )
            example.personalized = example.personalized or not np.isnan(arrays["emotional_bias"]).all()
        elif fusion == "history":
            example.earlier = histories[history].earlier_than(example.record)
            example.personalized = example.earlier.has_labels
