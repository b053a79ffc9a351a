import json
import statistics
from collections import Counter

import pytest
from helpers import write_jsonl
from sklearn.metrics import cohen_kappa_score
from tiny import SAMPLE


def test_the_figures_are_those_worked_out_apart(run, tmp_path):
    output = run("analyze", "sample", "--json")
    analysis = json.loads(output)
    counts = Counter(str(aspect["labels"]["polarity"]) for record in SAMPLE for aspect in record["aspects"])
    assert Counter(analysis["distributions"]["aspects"]["polarity"]) == counts
    assert analysis["distributions"]["reader"]["joy"]["2"] == sum(record["reader"]["joy"] == 2 for record in SAMPLE)
    annotated = [record for record in SAMPLE if record["aspects"]]
    means = [statistics.mean(aspect["labels"]["joy"] for aspect in record["aspects"]) for record in annotated]
    for view in ("writer", "reader"):
        expected = statistics.correlation(means, [record[view]["joy"] for record in annotated])
        assert analysis["aspect_correlations"][view]["joy"] == pytest.approx(
            {"r": expected, "posts": len(annotated)}, abs=1e-6
        )
    for name, sides in (("single", 1), ("mixed", 2)):
        posts = [
            r
            for r in SAMPLE
            if len({a["labels"]["polarity"] > 0 for a in r["aspects"] if a["labels"]["polarity"]}) == sides
        ]
        ratings = [[record[view]["polarity"] for record in posts] for view in ("writer", "reader")]
        expected = cohen_kappa_score(*ratings, labels=range(-2, 3), weights="quadratic")
        assert analysis["writer_reader_by_mixture"][name] == pytest.approx(
            {"qwk": expected, "posts": len(posts)}, abs=1e-6
        )
    (tmp_path / "analysis.json").write_text(output)
    run("report", tmp_path / "analysis.json")
    assert f"{expected:.3f}" in (tmp_path / "analysis.html").read_text(encoding="utf-8")
    assert f"{expected:.3f}" in run("analyze", "sample")


def test_what_the_data_cannot_give_is_named(run, tmp_path):
    aspects = [{"term": "雨", "labels": {"joy": 0}}]
    records = [{"text": f"雨{n}", "writer": {"joy": n}, "aspects": aspects} for n in range(2)]
    tables = run("analyze", write_jsonl(tmp_path / "a.jsonl", records))
    assert "undefined" in tables
    assert "Writer-reader agreement needs" in tables
    assert "no row has a label" in run("analyze", write_jsonl(tmp_path / "b.jsonl", ["雨"]), fails=True)
