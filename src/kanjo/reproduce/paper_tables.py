"""A paper's table as Markdown and CSV."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kanjo.datasets_scripts.corpus import Corpus
from kanjo.datasets_scripts.credits import SAMPLE
from kanjo.evaluation.tables import figure, markdown_table

from .grid import Figures, Grid


@dataclass
class PaperTable:
    number: int
    title: str
    keys: Sequence[str]
    notes: list[str] = field(default_factory=list)
    rows: list[tuple[Sequence[str], Figures]] = field(default_factory=list)

    def add_measured(self, keys: Sequence[str], figures: Figures) -> None:
        self.rows.append(([*keys, "measured"], figures))

    def add_published(self, keys: Sequence[str], names: Sequence[str], values: Sequence[float]) -> None:
        self.rows.append(([*keys, "published"], dict(zip(names, values, strict=True))))

    def write(self, grid: Grid, corpus: Corpus) -> str:
        names = list(dict.fromkeys(name for _, figures in self.rows for name in figures))
        header = [*self.keys, "source", *names]
        rows = [[*keys, *(figure(figures[n]) if n in figures else "" for n in names)] for keys, figures in self.rows]
        method = (
            f"QWK on the {grid.split} split of {', '.join(corpus.names)}, recipe {grid.options.recipe}, "
            f"mean of {grid.seeds} seed(s){' less the best and the worst' * (grid.seeds >= 5)}."
        )
        if any(keys[-1] == "published" for keys, _ in self.rows):
            method += (
                " Published rows come from the paper's own data, splits and backbones, so they are not comparable."
            )
        demo = ["The data is kanjo's model-written sample: these figures say nothing about quality."]
        notes = [*self.notes, *(demo if SAMPLE in corpus.credits else ())]
        text = "\n\n".join([f"# Table {self.number}: {self.title}", method, *notes, markdown_table(rows, header)])
        path = Path(grid.options.output_dir, f"table{self.number}.md")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n", encoding="utf-8")
        with path.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return text
