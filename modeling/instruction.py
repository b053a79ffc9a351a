"""Asking a decoder about an aspect, and reading an answer that can only be valid.

The answer is one line a target, such as `joy: 2`. Everything but the digits is fixed, so the
model chooses only among a target's levels, and the loss falls on those choices alone.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from .errors import InputError
from .heads import rule_out_spare_levels
from .targets import Head
from .tokenization import TextSplitter

_PLACEHOLDER = "@@POST@@"
_UNKNOWN = "?"


def answer_tokens(tokenizer: Any, heads: Sequence[Head]) -> list[int]:
    """The token of each level, counted from 0, and then the one that stands for a missing label."""
    levels = max(head.size for head in heads)
    if levels > 10:
        raise InputError("a decoder answers with one digit, so an aspect's scale has at most 10 levels")
    return [tokens.ids[-1] for tokens in TextSplitter(tokenizer)([*map(str, range(levels)), _UNKNOWN])]


def build_prompt(tokenizer: Any, heads: Sequence[Head]) -> dict[str, list[int]]:
    """The tokens before and after a post, and the digits' places counted from the end.

    They are saved with the processor, since some chat templates write today's date.
    """
    scales = ", ".join(f"{head.target} 0-{head.size - 1}" for head in heads)
    text = f"Rate the feeling toward the term in 【】 ({scales}; 0 is lowest).\n{_PLACEHOLDER}\n"
    if tokenizer.chat_template:
        text = tokenizer.apply_chat_template(
            [{"role": "user", "content": text}], tokenize=False, add_generation_prompt=True
        )
    before, after = tokenizer(text.split(_PLACEHOLDER), add_special_tokens=False)["input_ids"]
    unknown, digits = answer_tokens(tokenizer, heads)[-1], []
    for index, head in enumerate(heads):
        line = ("\n" if index else "") + f"{head.target}: "
        after += [*tokenizer(line, add_special_tokens=False)["input_ids"], unknown]
        digits.append(len(after) - 1)
    return {"before": before, "after": after, "digits": [place - len(after) for place in digits]}


class AnswerHead(nn.Module):
    """The rows of the language-model head that belong to the digits."""

    def __init__(self, width: int, heads: Sequence[Head]) -> None:
        super().__init__()
        self.heads = heads
        self.linear = nn.Linear(width, max(head.size for head in heads), bias=False)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        with torch.autocast(states.device.type, enabled=False):
            logits: torch.Tensor = self.linear(states.to(self.linear.weight.dtype)).float()
        return logits


def answer(
    backbone: Any,
    answer_head: nn.Module,
    heads: Sequence[Head],
    token_ids: Sequence[int],
    rows: tuple[torch.Tensor, torch.Tensor, torch.Tensor],
    teacher: torch.Tensor | None,
) -> torch.Tensor:
    """Logits for each digit, after the true earlier digits (`teacher`) or after the model's own.

    Rows are padded on the left, so each digit has the same column in all of them.
    """
    input_ids, attention_mask, digit_mask = rows
    input_ids, tokens = input_ids.clone(), input_ids.new_tensor(token_ids)
    columns = digit_mask[0].nonzero()[:, 0]
    positions = (attention_mask.cumsum(-1) - 1).clamp(min=0)
    if teacher is not None:
        input_ids[:, columns] = tokens[teacher.round().long().clamp(min=-1)]
        states = backbone(input_ids=input_ids, attention_mask=attention_mask, position_ids=positions).last_hidden_state
        return rule_out_spare_levels(answer_head(states[:, columns - 1]), heads)
    # transformers has had two names for it, and takes an unknown one in silence.
    cache_name = "cache" if "cache" in inspect.signature(backbone.forward).parameters else "past_key_values"
    logits, cache, read = [], None, 0
    for head, column in zip(heads, columns.tolist(), strict=True):
        step = backbone(
            input_ids=input_ids[:, read:column],
            attention_mask=attention_mask[:, :column],
            position_ids=positions[:, read:column],
            use_cache=True,
            **{cache_name: cache},
        )
        logits.append(answer_head(step.last_hidden_state[:, -1]))
        input_ids[:, column] = tokens[logits[-1][:, : head.size].argmax(-1)]
        cache, read = step[cache_name], column
    return rule_out_spare_levels(torch.stack(logits, dim=1), heads)
