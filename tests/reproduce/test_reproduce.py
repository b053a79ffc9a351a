import csv

import pytest
from helpers import write_jsonl
from tiny import SAMPLE

from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.reproduce import grid
from kanjo.reproduce.personality import shuffle_profiles

QUICK = ["--backbone", "bow", "--max_steps", 2, "--save_strategy", "no", "--bf16", "false"]


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_table_2_with_no_personality_table_survives_interruption(run, tmp_path, monkeypatch):
    data = write_jsonl(tmp_path / "posts.jsonl", [{**record, "readers": [record["reader"]]} for record in SAMPLE])
    command = ["reproduce", "personality", "--data", data, "--seeds", 2, "--output_dir", tmp_path / "out", *QUICK]
    train, calls = grid.train, []

    def interrupted(options, corpus, **settings):
        calls.append((options.fusion, options.overrides["seed"]))
        if len(calls) == 3:
            raise SystemExit
        return train(options, corpus, **settings)

    monkeypatch.setattr(grid, "train", interrupted)
    with pytest.raises(SystemExit):
        run(*command)
    assert "Not run, for want of a personality table (--personality): diff," in run(*command)
    assert calls == [("none", 0), ("none", 1), ("peb", 0), ("peb", 0), ("peb", 1)]
    table = rows(tmp_path / "out" / "table2.csv")
    assert [(row["fusion"], row["source"]) for row in table] == [
        (name, source) for name in ("none", "peb", "reader1") for source in ("measured", "published")
    ] + [("mean", "measured")]
    assert (table[3]["joy"], table[3]["pooled"]) == ("0.329", "0.260")
    assert "| bow " in (tmp_path / "out" / "table2.md").read_text(encoding="utf-8")


def test_the_best_and_worst_of_five_seeds_are_dropped():
    assert grid.average([{"joy": {"qwk": value}} for value in (0.9, 0.1, 0.2, 0.6, -1)]) == {"joy": pytest.approx(0.3)}


def test_the_control_gives_every_writer_anothers_profile(run, tmp_path):
    corpus = load_corpus(["sample"])
    pairs = zip(corpus.records, shuffle_profiles(corpus, 0).records, strict=True)
    assert all(own["personality"] != other["personality"] for own, other in pairs)
    options = ["--data", "sample", "--fusion", "pc", "--control", "--seeds", 1, "--output_dir", tmp_path]
    assert "say nothing about quality" in run("reproduce", "personality", *options, *QUICK)
    assert [row["fusion"] for row in rows(tmp_path / "table2.csv")][:2] == ["pc", "pc, shuffled"]


def test_tables_7_and_8(run, tmp_path):
    data = write_jsonl(tmp_path / "posts.jsonl", [{**record, "reader": None} for record in SAMPLE])
    assert "Not run for the reader view" in run(
        "reproduce", "aspects", "--data", data, "--output_dir", tmp_path, *QUICK
    )
    assert [row["backbone"] for row in rows(tmp_path / "table7.csv")] == ["bow", "BERT", "ModernBERT", "Swallow"]
    measured = [row for row in rows(tmp_path / "table8.csv") if row["source"] == "measured"]
    assert [(row["view"], row["task"]) for row in measured] == [("writer", "sentence"), ("writer", "multitask")]
    assert all(-1 <= float(row["polarity"]) <= 1 for row in measured)
