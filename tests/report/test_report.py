import csv
import json
import re
from collections import Counter
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import parse_jsonl, write_jsonl
from tiny import SAMPLE

from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.report import charts
from kanjo.report.scored_posts import read_scored_posts
from kanjo.report.summary import Summary

ATTACK = '=</td><script src="//x">雨</script><img onerror=x>'


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append(tag)
    parser.feed(page)
    return set(found)


@pytest.fixture
def reviews(tmp_path):
    rows = [[f"{ATTACK}{n}", ATTACK, f"2024/{n % 3 + 1}/1", f"店{n % 2}{ATTACK}", n] for n in range(30)]
    with (tmp_path / "口コミ.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["本文", "term", "投稿日", "店舗", "番号"], *rows, [""] * 4 + [30]])
    return tmp_path / "口コミ.csv"


def test_every_output_format_gives_the_same_page_and_text_stays_text(run, trained, reviews, tmp_path):
    pages = set()
    for suffix in ("jsonl", "json", "csv", "xlsx", "parquet"):
        run("predict", trained("bert", "--task multitask"), reviews, "--output", tmp_path / f"out.{suffix}")
        run("report", tmp_path / f"out.{suffix}")
        pages.add((tmp_path / "out.html").read_text(encoding="utf-8").replace(f"out.{suffix}", ""))
    (page,) = pages
    assert re.findall("<h2>(.+?)</h2>", page) == [
        "Whole posts",
        "Over time",
        "By 店舗",
        "Aspects",
        "Where writer and reader part",
    ]
    assert "<mark>=&lt;/td&gt;&lt;script" in page
    assert not tags(page) & {"script", "img", "link", "iframe", "a"}
    run("report", tmp_path / "out.csv", "--by", "番号")
    assert "in the 20 largest of 30 groups" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "no column '地域'" in run("report", tmp_path / "out.csv", "--by", "地域", fails=True)
    assert "neither the output" in run("report", reviews, fails=True)


def test_the_figures_drawn(tmp_path):
    def result(joy, month, term):
        estimate = {"joy": {"level": joy, "score": joy / 2}}
        aspects = [{"term": term, "start": 0, "labels": estimate}]
        reader = {"joy": {"level": 0, "score": 0}}
        return {
            "text": f"{term}{joy}",
            "writer": estimate,
            "reader": reader,
            "aspects": aspects,
            "columns": {"date": f"2024/{month}/1", "shop": term},
        }

    file = write_jsonl(
        tmp_path / "out.jsonl", [result(3, 1, "靴"), result(1, 1, "靴"), result(2, 2, "雨"), result(0, 2, "傘")]
    )
    summary = Summary(read_scored_posts(file, ReadOptions()), [], ReadOptions())
    assert [means.of("joy") for means in summary.timeline()[1].values()] == [1, 0.5]
    assert {value: means.of("joy") for value, means in summary.breakdowns()["shop"]} == {"靴": 1, "雨": 1, "傘": 0}
    assert [(term.name, "".join(term.extremes["joy", 1][1])) for term in summary.top_terms("joy", 1)] == [
        ("靴", "靴3"),
        ("雨", "雨2"),
    ]
    assert [text.after for text, _ in summary.partings()] == ["靴3", "雨2", "靴1"]
    (petal,) = charts.petals(summary.levels["writer"], full=1)
    assert (petal["share"], len(petal["paths"])) == (0.75, 3)


def test_a_term_that_divides_people_is_listed_on_both_sides(tmp_path):
    mentions = [{"term": "雨", "start": 0, "labels": {"polarity": {"level": n, "score": n}}} for n in (2, -2)]
    file = write_jsonl(tmp_path / "out.jsonl", [{"text": "雨", "aspects": [mention]} for mention in mentions])
    summary = Summary(read_scored_posts(file, ReadOptions()), [], ReadOptions())
    assert [len(summary.top_terms("polarity", sign)) for sign in (1, -1)] == [1, 1]


def test_an_evaluation(run, trained, tmp_path):
    records = [{**r, "text": r["text"] + ATTACK} for r in SAMPLE if r["split"] == "test"]
    model, posts = trained("bert", "--task multitask"), write_jsonl(tmp_path / "test.jsonl", records)
    (tmp_path / "scores.json").write_text(run("evaluate", model, posts, "--json"))
    details = json.loads(run.out)["details"]
    results = parse_jsonl(run("predict", model, posts))
    pairs = Counter(
        (r["writer"]["joy"], each["writer"]["joy"]["level"]) for r, each in zip(records, results, strict=True)
    )
    assert details["writer"]["confusion"]["joy"]["counts"] == [[pairs[y, p] for p in range(4)] for y in range(4)]
    bins = details["writer"]["calibration"]
    for column in ("stated", "observed"):
        assert np.dot([each[column] for each in bins], [each["n"] for each in bins]) == pytest.approx(
            9 * len(records), abs=1
        )
    for error in details["aspects"]["worst_errors"]:
        (record,) = (record for record in records if record["text"] == error["text"])
        assert (error["term"], error["label"]) in [(a["term"], a["labels"][error["target"]]) for a in record["aspects"]]
    run("report", tmp_path / "scores.json")
    page = (tmp_path / "scores.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("human reader", "aspects: confusion", "Finding aspects", "&lt;script"))
    assert not tags(page) & {"script", "img"}
