"""Scores as Markdown tables."""

from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

from .scores import Scores

_GROUPS = {
    "writer": "writer",
    "reader": "reader",
    "aspects": "aspects",
    "mixed_polarity_aspects": "aspects, mixed posts",
}


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def markdown_table(rows: Sequence[Sequence[Any]], headers: Sequence[str]) -> str:
    return str(tabulate(rows, headers, tablefmt="github", disable_numparse=True))


def _range(bounds: list[float] | None) -> str:
    return " to ".join(map(figure, bounds)) if bounds else ""


def format_scores(scores: Scores) -> str:
    parts = [
        f"{scores['posts']:,} posts by {scores['writers']:,} known writers, "
        f"{scores['personalized_posts']:,} personalised. Intervals hold 95% of resampled {scores['resampled']}."
    ]
    for group, title in _GROUPS.items():
        rows = [
            [
                name,
                figure(each["qwk"]),
                _range(each["interval"]),
                figure(each["mae"]),
                figure(each["accuracy"]),
                "" if each.get("ece") is None else figure(each["ece"]),
                each["n"],
            ]
            for name, each in scores.get(group, {}).items()
        ]
        parts += [markdown_table(rows, [title, "QWK", "interval", "MAE", "accuracy", "ECE", "labels"])] if rows else []
    if errors := scores.get("ece"):
        by_group = ", ".join(f"{group} {figure(error)}" for group, error in errors.items())
        parts.append(f"Expected calibration error (ECE) over all labels: {by_group}.")
    if found := scores.get("extraction"):
        names = [name for name in ("precision", "recall", "f1", "end_to_end_f1") if name in found]
        rows = [[name, figure(found[name]), _range(found["interval"]) if name == "f1" else ""] for name in names]
        parts.append(markdown_table(rows, ["extraction", "exact spans", "interval"]))
    if readers := scores.get("human_readers"):
        raters = {"model": scores["writer"], **readers}
        rows = [
            [name, *(figure(r[name]["qwk"]) if name in r else "" for r in raters.values())] for name in scores["writer"]
        ]
        parts.append(markdown_table(rows, ["QWK against the writer", *raters]))
    return "\n\n".join(parts)
