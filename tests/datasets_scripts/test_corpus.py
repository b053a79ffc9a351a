import json
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from helpers import write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from kanjo import InputError
from kanjo.datasets_scripts import wrime
from kanjo.datasets_scripts.builders import WrimeBuilder
from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.credits import CHABSA, WRIME
from kanjo.datasets_scripts.splits import by_writer, hold_out, split_off_history
from kanjo.modeling.targets import DEFAULT_SCALES


def test_sources_merge_and_held_out_posts_leave_training(tmp_path):
    head = "Sentence\tUserID\tTrain/Dev/Test\t"
    (tmp_path / "1.tsv").write_text(
        f"{head}Writer_Joy\n雨\\nだ！\t1\ttrain\t2\n雪\t2\tdev\t1\n風\t3\ttest\t0\n", "utf-8"
    )
    (tmp_path / "2.tsv").write_text(
        f'{head}Writer_Sentiment\n"雨\nだ! "\t1\ttrain\t-1\n風 \t3\ttrain\t1\n雪\t1\ttrain\t1\n', "utf-8"
    )
    corpus = load_corpus([tmp_path / "1.tsv", tmp_path / "2.tsv"])
    assert [record["writer"] for record in corpus.records] == [{"joy": 2, "polarity": -1}, {"joy": 1}, {"joy": 0}]
    assert corpus.counts["training rows dropped because their post is held out"] == 2
    assert corpus.credits == [WRIME]


@given(st.lists(st.integers(1, 30), min_size=3, max_size=30), st.randoms())
def test_writers_stay_whole_whatever_the_row_order(sizes, random):
    records = [{"text": f"{w}-{n}", "writer_id": str(w)} for w, size in enumerate(sizes) for n in range(size)]
    splits = {(r["writer_id"], r["split"]) for r in hold_out(records, ("test", "dev"))}
    assert len(splits) == len(sizes)
    assert {split for _, split in splits} == {"train", "dev", "test"}
    random.shuffle(records)
    assert {(r["writer_id"], r["split"]) for r in hold_out(records, ("test", "dev"))} == splits


def test_posts_with_no_writer_stay_whole_across_an_8_1_1_split(tmp_path):
    rows = [{"text": f"雨と雪{n}", "term": term, "polarity": 1} for term in "雨雪" for n in range(100)]
    records = load_corpus([write_jsonl(tmp_path / "flat.jsonl", rows)]).records
    assert Counter(record["split"] for record in records) == {"train": 80, "dev": 10, "test": 10}
    assert {len(record["aspects"]) for record in records} == {2}


def test_dev_is_taken_from_train_when_there_is_none(tmp_path):
    rows = [{"text": str(n), "writer_id": n % 10, "split": "train"} for n in range(50)] + [
        {"text": "x", "split": "test"}
    ]
    assert Counter(r["split"] for r in load_corpus([write_jsonl(tmp_path / "a.jsonl", rows)]).records) == {
        "train": 45,
        "dev": 5,
        "test": 1,
    }


def test_history_is_each_writers_earliest_15_percent():
    records = [
        {"text": str(day), "writer_id": w, "time": f"2020-01-{day:02}"} for w in "ab" for day in range(20, 0, -1)
    ]
    history, rest = split_off_history(records)
    assert [record["text"] for record in history] == ["1", "2", "3"] * 2
    assert len(rest) == 34


def test_chabsa_folders_with_repeated_spans(tmp_path):
    for split in ("train", "dev", "test"):
        opinions = [("売上", 0, "positive"), ("売上", 0, "positive"), ("利益", 3, "negative"), ("利益", 3, "neutral")]
        given = [{"target": t, "category": "x", "polarity": p, "from": at, "to": at + 2} for t, at, p in opinions]
        sentences = [{"sentence_id": 0, "sentence": f"売上と利益{split}", "opinions": given}]
        (tmp_path / split).mkdir()
        (tmp_path / split / "e1_ann.json").write_text(
            json.dumps({"header": {"document_id": split}, "sentences": sentences}, indent=2)
        )
    corpus = load_corpus([tmp_path])
    assert [aspect["labels"] for aspect in corpus.split("test")[0]["aspects"]] == [{"polarity": 1}, {}]
    assert corpus.credits == [CHABSA]


@pytest.mark.parametrize(
    ("columns", "message"), [({"joy": "嬉しさ"}, "no column '嬉しさ'"), ({"jolly": "joy"}, "'jolly' is no field")]
)
def test_an_unknown_column_mapping_is_refused(tmp_path, columns, message):
    with pytest.raises(InputError, match=message):
        load_corpus([write_jsonl(tmp_path / "a.jsonl", [{"text": "雨", "joy": 1}])], ReadOptions(columns=columns))


def test_the_sample_is_whole():
    corpus = load_corpus(["sample"])
    assert len(corpus.records) >= 400
    assert len(by_writer(corpus.records)) == 12
    for record in corpus.records:
        assert list(record["writer"]) == list(record["reader"]) == list(DEFAULT_SCALES)
        assert {"time", "aspects"} <= record.keys()
        assert len(record["personality"]) == 60


def test_wrime_is_downloaded_verified_and_cached(tmp_path, monkeypatch, run):
    content = "Sentence\tUserID\tTrain/Dev/Test\tWriter_Joy\n雨\t1\ttrain\t0\n雪\t2\tdev\t1\n".encode()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(wrime, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
    assert wrime.git_blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"
    monkeypatch.setitem(wrime.BLOB_IDS, "wrime-ver2", wrime.git_blob_id(content))
    with pytest.raises(InputError, match="could not download"):
        load_corpus(["wrime-ver2"])
    (tmp_path / "wrime-ver2.tsv").write_bytes(content[:-3])
    with pytest.raises(InputError, match="checksum"):
        load_corpus(["wrime-ver2"])
    (tmp_path / "wrime-ver2.tsv").write_bytes(content)
    wrime.fetch_wrime("wrime-ver2").write_bytes(b"damaged in the cache")
    assert WrimeBuilder("ver2").build()["dev"][0]["writer"] == {"joy": 1}
    server.shutdown()
    server.server_close()
    assert "data/wrime-ver2/train.parquet" in run("push", "dataset", "wrime-ver2", "me/wrime", "--dry-run")
    assert "CC BY-NC-ND 4.0" in run.err
