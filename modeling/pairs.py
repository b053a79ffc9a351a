"""The backbone row for one aspect: post and term as a pair, or a prompt for a decoder."""

from collections.abc import Mapping, Sequence

from .characters import character_tokens
from .errors import InputError
from .examples import Pair
from .tokenization import Span, TextSplitter, Tokens
from .windows import window_around


def _token_ranges(text: str, tokens: Tokens, spans: Sequence[Span]) -> list[Span]:
    owners = character_tokens(max(len(text), 1), tokens.spans)
    return [(int(owners[start]), int(owners[end - 1]) + 1) for start, end in spans]


def encode_pairs(splitter: TextSplitter, text: str, tokens: Tokens, spans: Sequence[Span], window: int) -> list[Pair]:
    """[CLS] post [SEP] term [SEP]. Of a long post, the window around the term."""
    frame, pairs = splitter.pair_frame, []
    terms = splitter([text[start:end] for start, end in spans])
    for (first, last), term in zip(_token_ranges(text, tokens, spans), terms, strict=True):
        term_ids = term.ids[: (window - frame.length) // 2]
        start, end = window_around(first, last, len(tokens.ids), window - frame.length - len(term_ids))
        post = [*frame.before, *tokens.ids[start:end], *frame.between]
        ids = [*post, *term_ids, *frame.after] or [0]
        types = [frame.types[column >= len(post)] for column in range(len(ids))]
        focus = [first <= column + start - len(frame.before) < last for column in range(len(ids))]
        pairs.append(Pair(ids, types, focus))
    return pairs


def encode_prompts(
    splitter: TextSplitter, text: str, spans: Sequence[Span], window: int, prompt: Mapping[str, list[int]]
) -> list[Pair]:
    """The chat prompt around the post, with the one occurrence of the term in brackets."""
    room = window - len(prompt["before"]) - len(prompt["after"])
    if room < 1:
        raise InputError(f"the backbone's window of {window} tokens is too short for the instruction")
    pairs = []
    # No token is longer than this, so the rest of a long post need not be split for every aspect.
    reach = 8 * window
    for start, end in spans:
        parts = [text[max(0, start - reach) : start], f"【{text[start:end]}】", text[end : end + reach]]
        left, term, right = (tokens.ids for tokens in splitter(parts))
        post = [*left, *term, *right]
        first, last = window_around(len(left), len(left) + len(term), len(post), room)
        ids = [*prompt["before"], *post[first:last], *prompt["after"]]
        focus = [column - len(ids) in prompt["digits"] for column in range(len(ids))]
        pairs.append(Pair(ids, [0] * len(ids), focus))
    return pairs
