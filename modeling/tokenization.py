"""Tokens with their places in the text, from any tokenizer."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from transformers import AutoTokenizer, BertJapaneseTokenizer, PreTrainedTokenizerFast
from transformers.models.auto.tokenization_auto import get_tokenizer_config
from transformers.utils.hub import cached_file

from .bag_of_words import BAG_OF_WORDS, HashedWordTokenizer
from .text import graphemes

Span = tuple[int, int]


def load_tokenizer(name_or_path: str, **hub_options: Any) -> Any:
    """Load a backbone's or a checkpoint's tokenizer so that its ids never change.

    `AutoTokenizer` rebuilds some `tokenizer.json` files after their declared class, with other
    ids as a result, so that file is taken as it stands.
    """
    is_new_bag = name_or_path == BAG_OF_WORDS
    declared = None if is_new_bag else get_tokenizer_config(name_or_path, **hub_options).get("tokenizer_class")
    if is_new_bag or declared == HashedWordTokenizer.__name__:
        return HashedWordTokenizer()  # type: ignore[no-untyped-call]
    if declared == "BertJapaneseTokenizer":
        return BertJapaneseTokenizer.from_pretrained(name_or_path, **hub_options)
    if cached_file(name_or_path, "tokenizer.json", _raise_exceptions_for_missing_entries=False, **hub_options):
        return PreTrainedTokenizerFast.from_pretrained(name_or_path, **hub_options)
    return AutoTokenizer.from_pretrained(name_or_path, **hub_options)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _align(text: str, pieces: Sequence[str], unknown: str | None) -> list[Span]:
    """Find each piece in the text, for tokenizers that report no offsets."""
    folded_parts = [(_fold(text[start:end]), (start, end)) for start, end in graphemes(text)]
    folded = "".join(part for part, _ in folded_parts)
    sources = [span for part, span in folded_parts for _ in part]
    spans: list[Span] = []
    cursor = lost = 0

    def place_lost_pieces(until: int) -> None:
        gap = sources[cursor:until] or [(0, 0)]
        spans.extend([(gap[0][0], gap[-1][1])] * lost)

    for piece in pieces:
        surface = _fold(piece.removeprefix("##").lstrip("▁"))
        # Each unknown piece stands for at least one character.
        at = folded.find(surface, cursor + lost) if surface and piece != unknown else -1
        if at < 0:
            lost += 1
            continue
        place_lost_pieces(at)
        cursor, lost = at + len(surface), 0
        spans.append((sources[at][0], sources[cursor - 1][1]))
    place_lost_pieces(len(folded))
    return spans


class Tokens(NamedTuple):
    """A text's tokens with no special ones, and (if asked for) the characters that each covers."""

    ids: list[int]
    spans: list[Span]


class Frame(NamedTuple):
    """The special tokens that a backbone expects around one or two segments, and their segment ids."""

    before: list[int]
    between: list[int]
    after: list[int]
    types: tuple[int, int]

    @property
    def length(self) -> int:
        return len(self.before) + len(self.between) + len(self.after)


class TextSplitter:
    """Splits users' text, in which a literal `[SEP]` or `</s>` is only text."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder
        self._special = {index: token.content for index, token in added.items() if token.special}

    def __call__(self, texts: Sequence[str], with_spans: bool = False) -> list[Tokens]:
        if not self.tokenizer.is_fast:
            return [self._split_slowly(text, with_spans) for text in texts]
        if not texts:
            return []
        encoded = self.tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True, verbose=False
        )
        tokens = map(Tokens, encoded["input_ids"], encoded["offset_mapping"])
        return [self._spell_out_specials(text, each) for text, each in zip(texts, tokens, strict=True)]

    def _split_slowly(self, text: str, with_spans: bool) -> Tokens:
        pieces = self.tokenizer.tokenize(text, split_special_tokens=True)
        spans = _align(text, pieces, self.tokenizer.special_tokens_map.get("unk_token")) if with_spans else []
        return Tokens(self.tokenizer.convert_tokens_to_ids(pieces), spans)

    def _spell_out_specials(self, text: str, tokens: Tokens) -> Tokens:
        """A Unigram vocabulary lists its special tokens as pieces, and matches them whatever it is told."""
        if self._special.keys().isdisjoint(tokens.ids):
            return tokens
        spelt = Tokens([], [])
        for index, (start, end) in zip(*tokens, strict=True):
            ids = [index]
            if index in self._special and _fold(text[start:end]).strip() == self._special[index].lower():
                ids = self.tokenizer(" ".join(text[start:end]), add_special_tokens=False)["input_ids"]
            spelt.ids.extend(ids)
            spelt.spans.extend([(start, end)] * len(ids))
        return spelt

    @cached_property
    def single_frame(self) -> Frame:
        return self._probe("a")

    @cached_property
    def pair_frame(self) -> Frame:
        return self._probe("a", "b")

    def _probe(self, *segments: str) -> Frame:
        """Read the frame off an example: `cls_token_id` is not always the token that comes first."""
        encoded = self.tokenizer(*segments, return_token_type_ids=True)
        ids, types = encoded["input_ids"], encoded["token_type_ids"]
        parts, segment_types, cursor = [], [], 0
        for tokens in self(segments):
            size = len(tokens.ids)
            at = next(at for at in range(cursor, len(ids) + 1) if ids[at : at + size] == tokens.ids)
            parts.append(ids[cursor:at])
            segment_types.append(types[at] if at < len(types) else 0)
            cursor = at + size
        return Frame(parts[0], parts[1] if len(parts) > 1 else [], ids[cursor:], (segment_types[0], segment_types[-1]))
