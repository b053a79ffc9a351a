"""A model's output as plain results."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from .examples import Example
from .heads import expected_scores
from .targets import MISSING, Head, Result

DECIMALS = 4


def _estimates(logits: torch.Tensor, levels: torch.Tensor, heads: Sequence[Head]) -> list[dict[str, Result]]:
    """For each row of `[rows, heads, levels]`: group -> target -> level, score and probabilities."""
    logits = logits.detach().float().cpu()
    scores = expected_scores(logits, heads).double().round(decimals=DECIMALS).tolist()
    probabilities = logits.softmax(-1).double().round(decimals=DECIMALS).tolist()
    rows = []
    for row in zip(levels.tolist(), scores, probabilities, strict=True):
        groups: dict[str, Result] = {head.group: {} for head in heads}
        for head, level, score, shares in zip(heads, *row, strict=True):
            groups[head.group][head.target] = {"level": level, "score": score, "probabilities": shares[: head.size]}
        rows.append(groups)
    return rows


def _aspects(output: Mapping[str, Any], examples: Sequence[Example], heads: Sequence[Head]) -> list[list[Result]]:
    present = output["aspect_spans"][..., 0] != MISSING
    estimates = iter(
        _estimates(output["aspect_logits"][present], output["aspect_levels"][present], heads) if heads else ()
    )
    posts = []
    for example, spans in zip(examples, output["aspect_spans"].tolist(), strict=True):
        text = example.record["text"]
        own = example.spans or [example.clean.to_original(*span) for span in spans if span[0] != MISSING]
        posts.append(
            [
                {"term": text[start:end], "start": start, "end": end, "labels": next(estimates, {}).get("aspects", {})}
                for start, end in own
            ]
        )
    return posts


def decode(
    output: Mapping[str, Any], examples: Sequence[Example], post_heads: Sequence[Head], aspect_heads: Sequence[Head]
) -> list[Result]:
    views = _estimates(output["logits"], output["levels"], post_heads) if post_heads else [{} for _ in examples]
    aspects = _aspects(output, examples, aspect_heads) if output.get("aspect_spans") is not None else None
    results = []
    for index, example in enumerate(examples):
        result = {key: example.record[key] for key in ("id", "text") if example.record.get(key) is not None}
        # An empty text gets no guess.
        result.update(views[index] if example.clean.text else {view: {} for view in views[index]})
        if aspects is not None and (example.spans is not None or "characters" in example.arrays):
            result["aspects"] = aspects[index]
        if example.personalized is not None:
            result["personalized"] = example.personalized
        results.append(result)
    return results
