import datasets
import pytest
from helpers import write_jsonl
from huggingface_hub import DatasetCard
from tiny import SAMPLE

from kanjo.datasets_scripts.builders import PostsBuilder
from kanjo.datasets_scripts.corpus import load_corpus


def content(source):
    return {r["text"]: {k: v for k, v in r.items() if k != "origin"} for r in load_corpus([source]).records}


@pytest.mark.parametrize("local", [False, True])
def test_a_published_dataset_loads_with_no_script_and_gives_the_same_records(run, hub, tmp_path, local):
    odd = [
        {
            "text": "未注釈",
            "writer_id": "x",
            "split": "train",
            "writer": {"joy": 0},
            "readers": [{"joy": 1}, {}, {"joy": 3}],
        },
        {"text": "対象なし", "writer_id": "x", "split": "train", "aspects": [], "personality": [7] * 60},
    ]
    source, repo = write_jsonl(tmp_path / "posts.jsonl", SAMPLE + odd), str(tmp_path / "out") if local else "me/posts"
    run("push", "dataset", source, repo)
    posts, history, aspects = (datasets.load_dataset(repo, config) for config in ("posts", "history", "aspects"))
    assert posts["train"].features["writer"]["joy"] == datasets.Value("int32")
    assert "personality" not in posts["train"].features
    assert [row["aspects"] for row in posts["train"]][-2:] == [None, []]
    assert (history["history"].num_rows, history["test"].num_rows, aspects["train"].num_rows) == (60, 62, 289)
    expected = content(source)
    del expected["対象なし"]["personality"]
    assert content(repo) == content(f"{repo}:history") == expected
    assert local or hub.repos["dataset", repo].private


@pytest.mark.parametrize("local", [False, True])
def test_a_changed_source_never_gives_stale_rows(run, hub, tmp_path, local):
    repo = str(tmp_path / "out") if local else "me/changing"
    for first in ("一回目", "二回目"):
        source = write_jsonl(tmp_path / "posts.jsonl", [{"text": first, "split": "train", "joy": 1}, *SAMPLE[::20]])
        run("push", "dataset", source, repo)
        assert PostsBuilder(load_corpus([source])).build()["train"][0]["text"] == first
        assert datasets.load_dataset(repo)["train"][0]["text"] == first
        assert first in content(repo)


def test_wrimes_terms_follow_it_through_a_dataset_into_a_model(run, hub, tmp_path):
    rows = [f"投稿{n}\t{n % 10}\t{n % 4}" for n in range(80)]
    (tmp_path / "rows.tsv").write_text("\n".join(["Sentence\tUserID\tWriter_Joy", *rows]), encoding="utf-8")
    run("push", "dataset", tmp_path / "rows.tsv", "me/rows")
    card = DatasetCard(hub.repos["dataset", "me/rows"].files["README.md"].decode())
    assert card.data.license == "cc-by-nc-nd-4.0"
    assert "writer.joy|20|20|20|20" in card.text.replace(" ", "")
    assert str(tmp_path) not in str(card)
    run("train", "--data", "me/rows", "--backbone", "bow", "--output_dir", tmp_path / "model", "--max_steps", 1)
    assert "CC BY-NC-ND 4.0" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")


def test_a_folder_with_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "README.md").write_text("my notes")
    assert "choose an empty folder" in run("push", "dataset", "sample", tmp_path, fails=True)
    assert (tmp_path / "README.md").read_text() == "my notes"


def test_a_name_that_is_nowhere(run, hub):
    assert "me/typo: this is no file or folder here" in run("train", "--data", "me/typo", fails=True)
