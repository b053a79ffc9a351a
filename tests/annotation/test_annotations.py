import json
import shutil
import sqlite3

import pytest
from helpers import ROOT, SHOES, parse_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from kanjo.annotation.consensus import merge_annotators
from kanjo.annotation.store import FORMAT_VERSION, Store
from kanjo.modeling.targets import DEFAULT_SCALES


def mark(start, end, source="scratch", **labels):
    return {"start": start, "end": end, "labels": {**dict.fromkeys(DEFAULT_SCALES, 0), **labels}, "source": source}


def answer(store, name, post, *aspects):
    store.save(name, post, {"aspects": list(aspects), "dismissed": [], "no_aspects": not aspects}, 0)


def spans(aspects):
    return [(aspect["start"], aspect["end"]) for aspect in aspects]


def test_the_merging_rule():
    merged = merge_annotators(
        {
            "a": [mark(0, 4, joy=3, polarity=-1), mark(10, 11)],
            "b": [mark(0, 4, "accepted", joy=2, polarity=-2), mark(3, 4)],
            "c": [mark(3, 4), mark(5, 7)],
            "d": [mark(5, 6)],
        }
    )
    assert spans(merged) == [(0, 4), (3, 4)]
    assert (merged[0]["labels"]["joy"], merged[0]["labels"]["polarity"]) == (2, -1)
    assert (merged[0]["source"], merged[0]["annotators"]) == ("accepted", ["a", "b"])
    assert spans(merge_annotators({"a": [mark(3, 4), mark(10, 11)], "b": [mark(0, 4)]})) == [(0, 4), (10, 11)]
    assert merge_annotators({"a": [mark(3, 4)], "b": [], "c": []}) == []


aspect_lists = st.lists(
    st.builds(lambda start, size, joy: mark(start, start + size, joy=joy), *[st.integers(1, 3)] * 3),
    unique_by=lambda aspect: (aspect["start"], aspect["end"]),
)


@given(st.lists(aspect_lists, min_size=1, max_size=4))
def test_merging_ignores_order_and_keeps_what_all_agree_on(answers):
    def merged(lists):
        return [(*spans([each])[0], each["labels"]["joy"]) for each in merge_annotators(dict(enumerate(lists)))]

    assert merged(answers) == merged(answers[::-1])
    assert merged([answers[0]] * len(answers)) == sorted((*spans([a])[0], a["labels"]["joy"]) for a in answers[0])


def test_labels_follow_their_post_when_the_file_changes(run, tmp_path):
    store = Store(tmp_path / "labels.sqlite", create=True)
    store.set_posts([{"text": SHOES, "id": "1"}, {"text": "猫"}, {"text": "猫"}])
    answer(store, "a", 1, mark(3, 4))
    answer(store, "b", 3)
    assert store.set_posts([{"text": "犬"}, {"text": "猫"}, {"text": SHOES, "id": "9"}]) == 1
    assert [store.text(post) for post in store.post_ids()] == ["犬", "猫", SHOES]
    run("app", "--database", store.path, "--export", tmp_path / "all.jsonl")
    records = parse_jsonl((tmp_path / "all.jsonl").read_text(encoding="utf-8"))
    assert [(r.get("id"), r["text"], spans(r["aspects"])) for r in records] == [
        ("9", SHOES, [(3, 4)]),
        (None, "猫", []),
    ]
    run("app", "--database", store.path, "--export", tmp_path / "b.jsonl", "--annotator", "b")
    assert len(parse_jsonl((tmp_path / "b.jsonl").read_text(encoding="utf-8"))) == 1


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_database_opens_whole(run, tmp_path, version):
    folder = shutil.copytree(ROOT / "tests" / "databases" / f"v{version}", tmp_path / "copy")
    run("app", "--database", folder / "labels.sqlite", "--export", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == (folder / "expected.jsonl").read_bytes()
    sqlite3.connect(folder / "labels.sqlite").execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}").connection.close()
    assert "format version" in run("agreement", folder / "labels.sqlite", fails=True)


ANSWERS = {
    "a": [[mark(3, 4, joy=3, polarity=2), mark(10, 11, sadness=2, polarity=-1)], [mark(0, 1, polarity=1)], []],
    "b": [[mark(3, 4, joy=2, polarity=2), mark(10, 11, fear=1, polarity=-2)], [mark(0, 2)], [mark(0, 1)]],
    "c": [[mark(3, 4, joy=3, polarity=2)]],
}
TEXTS = [SHOES, "猫舌だ", "犬"]


def test_agreement_is_the_papers_and_the_same_from_every_source(run, tmp_path):
    store, files, rows = Store(tmp_path / "labels.sqlite", create=True), [], []
    store.set_posts({"text": text} for text in TEXTS)
    for name, posts in ANSWERS.items():
        records = [{"text": text, "aspects": aspects} for text, aspects in zip(TEXTS, posts, strict=False)]
        files.append(write_jsonl(tmp_path / f"{name}.jsonl", [*records, {"text": "誰も見ていない"}]))
        for post, record in enumerate(records, 1):
            answer(store, name, post, *record["aspects"])
            cells = [
                [record["text"][a["start"] : a["end"]], a["start"], *a["labels"].values()] for a in record["aspects"]
            ]
            rows += [",".join(map(str, [name, record["text"], *each])) for each in cells or [[""] * 11]]
    table = tmp_path / "table.csv"
    table.write_text("\n".join([f"作業者,本文,term,start,{','.join(DEFAULT_SCALES)}", *rows]), encoding="utf-8")
    run("app", "--database", store.path, "--export", tmp_path / "export.jsonl")
    emotions = [[level for each in ANSWERS[n][0] for level in list(each["labels"].values())[:8]] for n in "ab"]
    for sources in ([store.path], files, [table], [tmp_path / "export.jsonl"]):
        agreement = json.loads(run("agreement", *sources, "--json"))
        pair = agreement["pairs"][0]
        assert [each["jaccard"] for each in agreement["pairs"]] == [2 / 5, 1 / 2, 1 / 2]
        assert agreement["average"]["jaccard"] == pytest.approx(1.4 / 3, abs=1e-6)
        assert (pair["emotion_qwk"], pair["polarity_qwk"]) == pytest.approx(
            (
                cohen_kappa_score(*emotions, labels=range(4), weights="quadratic"),
                cohen_kappa_score([2, -1], [2, -2], labels=range(-2, 3), weights="quadratic"),
            ),
            abs=1e-6,
        )
        assert agreement["pairs"][1]["polarity_qwk"] is None
        assert [post["text"] for post in agreement["disagreements"]] == ["猫舌だ", SHOES, "犬"]
    assert "0.467" in run("agreement", store.path)
    assert "two annotators" in run("agreement", files[0], fails=True)
