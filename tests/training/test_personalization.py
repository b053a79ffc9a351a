import json
import random
import re

import pytest
import torch
from helpers import build, parse_jsonl, write_jsonl
from safetensors.torch import load_file

from kanjo.modeling.configuration import FUSIONS
from kanjo.modeling.questionnaire import TRAITS, scoring_key
from kanjo.training.writer_habits import add_label_offsets

CHEERFUL, GLOOMY = (
    [4 + 2 * sign * int(key[0] > 0) - 2 * sign * int(key[0] < 0) for key in scoring_key()] for sign in (1, -1)
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Every post says the same of its writer. Cheerful writers label it 3 and the others 0, and readers 1 or 2."""
    generator, folder = random.Random(0), tmp_path_factory.mktemp("corpus")
    posts, rows = [], ["writer_id," + ",".join(f"q{n}" for n in range(1, 61))]
    for writer in range(24):
        answers = [answer + generator.randint(-1, 1) for answer in (CHEERFUL if writer % 2 else GLOOMY)]
        rows.append(",".join(map(str, [f"w{writer}", *answers])))
        for _ in range(20):
            text = " ".join(["雨", "晴れ", *generator.choices(["朝", "夜", "駅", "猫", "本", "海"], k=8)])
            split = "train" if writer < 12 else "dev" if writer < 16 else "test"
            labels = {"writer": {"joy": 3 * (writer % 2)}, "readers": [{"joy": 1}, {"joy": 2}]}
            posts.append({"text": text, "writer_id": f"w{writer}", "split": split, **labels})
    (folder / "writers.csv").write_text("\n".join(rows))
    return write_jsonl(folder / "posts.jsonl", posts), folder / "writers.csv"


def train(run, corpus, folder, fusion, *options, fails=False):
    data = ["--data", corpus[0], "--personality", corpus[1], "--backbone", "bow", "--bf16", "false"]
    return run("train", *data, "--output_dir", folder, "--fusion", fusion, *options, fails=fails)


@pytest.mark.parametrize("fusion", FUSIONS)
def test_each_fusion_learns_a_label_that_depends_on_the_writer_and_none_cannot(run, corpus, tmp_path, fusion):
    recipe = ["--recipe", "best" if fusion == "history" else "paper", "--num_train_epochs", 6, "--save_strategy", "no"]
    train(run, corpus, tmp_path, fusion, *recipe)
    profiles = ["--personality", corpus[1]] if fusion not in ("none", "peb", "history") else []
    scores = json.loads(run("evaluate", tmp_path, corpus[0], "--history-share", 0.15, "--json", *profiles))
    assert scores["posts"] == 8 * 17
    assert scores["writer"]["joy"]["qwk"] < 0.3 if fusion == "none" else scores["writer"]["joy"]["qwk"] > 0.8


def test_predict_joins_profiles_and_earlier_posts_on_the_writer(run, corpus, tmp_path):
    train(run, corpus, tmp_path / "model", "hybrid", "--max_steps", 2)
    posts = [
        {"text": "雨", "writer_id": "w1"},
        {"text": "雨", "writer_id": "stranger"},
        parse_jsonl(corpus[0].read_text())[0],
    ]
    predict = ["predict", tmp_path / "model", write_jsonl(tmp_path / "new.jsonl", posts)]
    for option, file, expected in (
        ("--personality", corpus[1], [True, False, True]),
        ("--history", corpus[0], [True, False, False]),
    ):
        assert [result["personalized"] for result in parse_jsonl(run(*predict, option, file))] == expected
    (tmp_path / "traits.csv").write_text(f"writer_id,{','.join(TRAITS)}\nw1,1,2,3,4,5\n")
    assert "writer w1: the model was trained on 60" in run(
        *predict, "--personality", tmp_path / "traits.csv", fails=True
    )


def test_a_history_for_a_model_that_cannot_use_one_is_refused(run, trained, corpus):
    assert "--fusion peb | hybrid | history" in run("predict", trained(), corpus[0], "--history", corpus[0], fails=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: "", "writer w3 .*has no profile"),
        (lambda row: row[:-1] + "9", "writer w3: answer 60 is missing or outside 1..7"),
        (lambda row: row[:-2], "writer w3: answer 60 is missing"),
    ],
)
def test_a_bad_profile_is_refused_by_writer(run, corpus, tmp_path, change, message):
    rows = [change(row) if row.startswith("w3,") else row for row in corpus[1].read_text().splitlines()]
    (tmp_path / "writers.csv").write_text("\n".join(rows))
    assert re.search(message, train(run, (corpus[0], tmp_path / "writers.csv"), tmp_path / "model", "all", fails=True))


def test_held_out_profiles_teach_nothing_and_no_profile_or_post_is_saved(run, corpus, tmp_path):
    saved = []
    for held_out in (1.25, 6.75):
        rows = [f"w{n},{','.join([str(2.3125 + n / 4 if n < 12 else held_out)] * 5)}" for n in range(24)]
        (tmp_path / "traits.csv").write_text("\n".join([f"writer_id,{','.join(TRAITS)}", *rows]))
        folder = tmp_path / str(held_out)
        train(run, (corpus[0], tmp_path / "traits.csv"), folder, "prod", "--max_steps", 2)
        saved.append(load_file(folder / "model.safetensors"))
        assert json.loads((folder / "config.json").read_text())["personality"] == {
            "kind": "traits",
            "traits": list(TRAITS),
            "scale": [1, 7],
        }
        for content in (run.err.encode(), run.out.encode(), *(file.read_bytes() for file in folder.rglob("*.*"))):
            assert b"2.3125" not in content
            assert "晴れ".encode() not in content
    # Calibration on dev only stretches the heads.
    assert all(torch.equal(each, saved[1][name]) for name, each in saved[0].items() if "post_heads" not in name)
    assert torch.cosine_similarity(*(each["post_heads.linear.weight"] for each in saved)).min() > 1 - 1e-6


def test_habits_come_from_a_writers_other_posts():
    model, processor, _ = build("bow", targets={"writer": ["joy"], "reader": ["joy"]})
    posts = [{"text": "雨", "writer_id": writer, "writer": {"joy": 3}, "reader": {"joy": 3}} for writer in "aaab"]
    examples = processor.encode(posts, with_labels=True)
    add_label_offsets(examples, model.config)
    offsets = processor.collate(examples)["label_offsets"]
    torch.testing.assert_close(offsets[0, 0].exp(), torch.tensor([2.5, 2.5, 2.5, 4.5]) / 3)
    assert not offsets[3].any()
    assert not offsets[:, 1].any()
