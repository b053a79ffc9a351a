"""Agreement as text for the terminal."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from kanjo.datasets_scripts.records import Record
from kanjo.evaluation.tables import figure, markdown_table

from .agreement import FIGURES

_LONGEST_QUOTE = 200


def _plain(text: str) -> str:
    """A terminal would act on control characters."""
    shown = "".join(character if character.isprintable() or character == "\u200d" else " " for character in text)
    return shown[:_LONGEST_QUOTE] + "…" * (len(shown) > _LONGEST_QUOTE)


def _describe(aspects: Sequence[Record]) -> str:
    def labels(aspect: Record) -> str:
        return ", ".join(f"{name} {level}" for name, level in aspect["labels"].items() if level or name == "polarity")

    return "; ".join(f"{_plain(a['term'])} [{a['start']}:{a['end']}] {labels(a)}" for a in aspects) or "no aspects"


def format_agreement(agreement: Mapping[str, Any]) -> str:
    rows = [
        [
            _plain(" - ".join(pair["annotators"])),
            *(figure(pair[n]) for n in FIGURES),
            pair["posts"],
            pair["shared_spans"],
        ]
        for pair in agreement["pairs"]
    ]
    rows.append(["average", *(figure(agreement["average"][name]) for name in FIGURES), "", ""])
    parts = [markdown_table(rows, ["pair", "span Jaccard", "emotion QWK", "polarity QWK", "posts", "shared spans"])]
    if accepted := agreement["accepted_suggestions"]:
        parts.append(f"Accepted suggestions, which make annotators agree more: {accepted:,}.")
    if agreement["disagreements"]:
        parts.append("The posts with the most disagreement:")
    for post in agreement["disagreements"]:
        answers = "\n".join(f"{_plain(name)}: {_describe(each)}" for name, each in post["annotations"].items())
        post_id = f"({_plain(post['id'])}) " if "id" in post else ""
        parts.append(
            f"{post['disagreement']:.2f}  {post_id}{_plain(post['text'])}\n{textwrap.indent(answers, ' ' * 6)}"
        )
    return "\n\n".join(parts)
