"""An analysis as Markdown tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from kanjo.evaluation.tables import figure, markdown_table

NEEDS = {
    "aspect_correlations": "Correlations need posts that have both aspect labels and the writer's or readers'.",
    "writer_reader": "Writer-reader agreement needs posts that have both the writer's and the readers' labels.",
    "writer_reader_by_mixture": "Single and mixed posts need the polarity of the writer, readers and aspects.",
}


def _distribution_tables(group: str, targets: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    """A table a scale, as in the paper's Tables 4 and 5."""
    for levels in dict.fromkeys(tuple(counts) for counts in targets.values()):
        rows = [[name, *map("{:,}".format, each.values())] for name, each in targets.items() if tuple(each) == levels]
        yield markdown_table(rows, [f"{group}: labels at level", *levels])


def format_analysis(analysis: Mapping[str, Any]) -> str:
    parts = [f"{analysis['posts']:,} posts by {analysis['writers']:,} known writers, {analysis['aspects']:,} aspects."]
    for group, targets in analysis["distributions"].items():
        parts += _distribution_tables(group, targets)
    for section, name, tables in (
        (
            "aspect_correlations",
            "r",
            {f"mean aspect against {v}": t for v, t in analysis["aspect_correlations"].items()},
        ),
        ("writer_reader", "qwk", {"writer against reader": analysis["writer_reader"]}),
        ("writer_reader_by_mixture", "qwk", {"the same, by aspects' polarity": analysis["writer_reader_by_mixture"]}),
    ):
        if not analysis[section]:
            parts.append(NEEDS[section])
            continue
        for title, figures in tables.items():
            rows = [[key, figure(each[name]), f"{each['posts']:,}"] for key, each in figures.items()]
            parts.append(markdown_table(rows, [title, "Pearson's r" if name == "r" else "QWK", "posts"]))
    return "\n\n".join(parts)
