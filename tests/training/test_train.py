import json
import random
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import ROOT, SHOES, close, config, same_weights, two_processes, weights, write_jsonl
from safetensors.torch import load_file
from tiny import SAMPLE
from transformers import AutoModel

import kanjo
from kanjo.training import arguments
from kanjo.training.batch_order import GroupedByLength
from kanjo.training.recipes import choose_recipe


def reviews(count):
    """Things that are liked or not, after a filler of any length."""
    generator, things = random.Random(0), ["靴", "雨", "電車", "猫", "会社"]
    for _ in range(count):
        text, aspects = "".join(generator.choices("あのねえ今日も、", k=generator.randint(0, 8))), []
        for term in generator.sample(things, generator.randint(0, 2)):
            polarity = generator.choice([-1, 1])
            aspects.append({"term": term, "start": len(text), "labels": {"polarity": polarity}})
            text += term + ("が最高。" if polarity > 0 else "が嫌い。")
        yield {"text": text + "以上", "writer": {"joy": 3 * ("最高" in text)}, "aspects": aspects}


def backbone_alone(folder):
    """The n-grams could learn these labels on their own."""
    analyze = kanjo.pipeline(folder)
    analyze.model.post_heads.linear.weight.data[:, analyze.model.config.backbone_config.hidden_size :] = 0
    return analyze


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_a_model_learns_and_records_only_the_targets_it_saw(train, tmp_path, recipe):
    data = write_jsonl(tmp_path / "posts.jsonl", reviews(300))
    folder = train(
        "--recipe",
        recipe,
        "--learning_rate",
        3e-3,
        "--num_train_epochs",
        10,
        "--patience",
        9,
        data=data,
        family="modernbert",
    )
    happy, unhappy = backbone_alone(folder)(["あの猫が最高。以上", "あの猫が嫌い。以上"])
    assert list(happy) == ["text", "writer"]
    assert list(happy["writer"]) == ["joy"]
    assert (happy["writer"]["joy"]["level"], unhappy["writer"]["joy"]["level"]) == (3, 0)


def test_one_pass_finds_and_rates_aspects_even_at_the_end_of_a_long_review(train, tmp_path):
    # A post has sentence labels or aspects, never both.
    records = [
        {k: v for k, v in r.items() if k != ("aspects" if n % 3 == 0 else "writer")} for n, r in enumerate(reviews(500))
    ]
    data = write_jsonl(tmp_path / "posts.jsonl", records)
    analyze = backbone_alone(
        train("--task", "multitask", "--learning_rate", 3e-3, "--num_train_epochs", 5, data=data, family="xlm-r")
    )
    result = analyze("今日も靴が最高。以上")
    assert [(each["term"], each["labels"]["polarity"]["level"]) for each in result["aspects"]] == [("靴", 1)]
    assert result["writer"]["joy"]["score"] > analyze("今日も靴が嫌い。以上")["writer"]["joy"]["score"] + 1
    last = analyze("あのねえ、" * 2000 + "電車が嫌い。以上")["aspects"][-1]
    assert (last["term"], last["start"], list(last["labels"])) == ("電車", 10_000, ["polarity"])


def test_the_paper_recipe(trained):
    saved = config(trained("bert", "--recipe paper --views reader"))
    assert (saved["pooling"], saved["head"], saved["cut_points"], list(saved["targets"])) == (
        "first",
        "softmax",
        {},
        ["reader"],
    )
    assert saved["provenance"]["training"].items() >= {"learning_rate": 2e-5, "batch_size": 32}.items()
    sizes = [
        choose_recipe("paper", "aspect", posts=9, is_bow=False, is_decoder=llm, lora=llm).batch_size
        for llm in (False, True)
    ]
    assert sizes == [16, 8]


def test_seeds_repeat_and_history_needs_no_training_of_its_own(trained):
    assert same_weights(trained(), trained("bert", "--seed 42 --fusion history"))
    assert not same_weights(trained(), trained("bert", "--seed 1"))


def test_word_embeddings_are_trained_only_on_request(trained, backbone):
    name = "embeddings.word_embeddings.weight"
    original = weights(backbone("bert"))[name]
    assert torch.equal(weights(trained())[f"backbone.{name}"], original)
    assert not torch.equal(weights(trained("bert", "--train_embeddings"))[f"backbone.{name}"], original)


@pytest.mark.parametrize("fast", [False, True])
def test_bf16_only_where_the_hardware_has_it(monkeypatch, tmp_path, fast):
    for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported"):
        monkeypatch.setattr(torch.cpu, name, lambda: fast)
    assert arguments.build_arguments(str(tmp_path), {"per_device_train_batch_size": 32}, {"use_cpu": True}).bf16 is fast


def test_bf16_training_keeps_fp32_weights(trained):
    assert {each.dtype for each in weights(trained("llama", "--bf16 true --task multitask --no-lora")).values()} == {
        torch.float32
    }


def test_training_stops_when_dev_does_not_improve(train):
    folder = train("--recipe", "paper", "--learning_rate", 0, "--num_train_epochs", 9, family="bow")
    assert config(folder)["provenance"]["training"]["epochs"] == 4


@pytest.mark.parametrize("options", [[], ["--lora", "--save_steps", 7]])
def test_a_killed_run_resumes_to_the_same_model(train, run, monkeypatch, tmp_path, options):
    def die(self, args, state, control, **kwargs):
        if state.global_step == 44:
            raise SystemExit

    options = ["--num_train_epochs", 6, "--patience", 9, "--load_best_model_at_end", "false", *options]
    whole = train(*options, folder="whole")
    with monkeypatch.context() as patch:
        patch.setattr(GroupedByLength, "on_step_end", die)
        with pytest.raises(SystemExit):
            train(*options)
    (tmp_path / "model" / "checkpoint-43").mkdir()
    assert "unfinished run with other" in train(*options, "--seed", 1, fails=True)
    assert same_weights(train(*options), whole)
    assert "Resuming from" in run.err


def test_a_diverged_model_is_not_saved(train, tmp_path):
    assert "diverged" in train("--learning_rate", 1e30, "--max_steps", 5, "--eval_strategy", "no", fails=True)
    assert not (tmp_path / "model" / "config.json").exists()


def test_a_finished_model_is_never_overwritten_unasked(train, tmp_path):
    folder = train("--max_steps", 1, family="bert-japanese")
    (folder / "notes.txt").write_text("mine")
    before = (folder / "model.safetensors").read_bytes()
    assert "--overwrite" in train(fails=True)
    assert "no such file" in train("--overwrite", data=tmp_path / "typo.csv", fails=True)
    assert (folder / "model.safetensors").read_bytes() == before
    train("--overwrite", "--max_steps", 1, family="bow")
    assert not (folder / "vocab.txt").exists()
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,joy\n雨,7\n", [], "row 2, column 'joy'"),
        ("", [], "empty"),
        ("text,joy\n雨,1\n", ["--columns", "joy=嬉しさ"], "no column '嬉しさ'"),
        ("text,rating\n雨,1\n雪,2\n風,3\n", [], "see --targets"),
        ("text,joy\n雨,1\n雪,2\n風,3\n", ["--views", "reader"], "--views reader"),
        ("text,joy\n雨,1\n雪,2\n風,3\n", ["--task", "aspect"], "needs labelled aspects"),
        ("text,joy\n雨,1\n雪,2\n風,3\n", ["--fusion", "peb"], "readers' labels"),
        ("text,joy\n雨,1\n", [], "dev split"),
    ],
)
def test_mistakes_are_refused_before_any_download(run, hub, tmp_path, content, options, message):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    assert message in run("train", "--data", tmp_path / "a.csv", "--output_dir", tmp_path / "out", *options, fails=True)
    assert hub.requests == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("family", "options"),
    [("llama", "--task multitask --recipe paper --max_steps 2"), ("bert", "--task multitask --lora --fusion hybrid")],
)
def test_lora_checkpoints_hold_adapter_and_heads_and_the_final_model_is_merged(trained, backbone, family, options):
    folder = Path(trained(family, options))
    (checkpoint,) = folder.glob("checkpoint-*")
    adapter = load_file(checkpoint / "adapter_model.safetensors")
    assert {name.split(".")[2] for name in adapter if "lora_" not in name} - {"tagger", "fusion"} == {
        "post_heads",
        "aspect_heads",
    }
    assert (
        json.loads((checkpoint / "adapter_config.json").read_text()).items()
        >= {"r": 16, "lora_alpha": 16, "lora_dropout": 0.05}.items()
    )
    merged, base = (
        AutoModel.from_pretrained(folder).state_dict(),
        AutoModel.from_pretrained(backbone(family)).state_dict(),
    )
    name = next(name for name in adapter if "lora_A" in name)
    layer = name.removeprefix("base_model.model.backbone.").replace(".lora_A", "")
    update = adapter[name.replace("lora_A", "lora_B")] @ adapter[name]
    assert update.abs().max() > 0
    torch.testing.assert_close(merged[f"backbone.{layer}"], base[layer].float() + update, atol=1e-8, rtol=1e-6)
    # Calibration stretches each row.
    rows = merged["aspect_heads.linear.weight"], adapter["base_model.model.aspect_heads.linear.weight"]
    assert torch.cosine_similarity(*rows).min() > 1 - 1e-6


def test_two_processes_give_the_metrics_of_one(train, backbone, tmp_path):
    """Dropout draws differ between processes, so the run is of the one head that has none."""
    records = [{**r, "aspects": r["aspects"][:1]} for r in SAMPLE if r["aspects"]]
    data = write_jsonl(tmp_path / "posts.jsonl", records[:32] + [r for r in records if r["split"] == "dev"][:21])
    options = [
        "--task",
        "aspect",
        "--no-lora",
        "--targets",
        "joy,polarity",
        "--num_train_epochs",
        2,
        "--gradient_checkpointing",
    ]
    one = train(*options, data=data, family="llama")
    common = ["--data", data, "--backbone", backbone("llama"), "--output_dir", tmp_path / "two", "--bf16", "false"]
    subprocess.run(two_processes(ROOT / "train.py", *common, *options), check=True, timeout=200)

    def evaluations(folder):
        log = json.loads(next(folder.glob("checkpoint-*/trainer_state.json")).read_text())["log_history"]
        return [entry["eval_qwk"] for entry in log if "eval_qwk" in entry]

    first, second = (config(folder)["provenance"] for folder in (one, tmp_path / "two"))
    assert (first["training"]["processes"], second["training"]["processes"], second["training"]["batch_size"]) == (
        1,
        2,
        8,
    )
    assert evaluations(tmp_path / "two") == close(evaluations(one))
    assert second["results"] == close(first["results"])
    post = {"text": SHOES, "aspects": ["靴"]}
    assert kanjo.pipeline(tmp_path / "two")(post) == close(kanjo.pipeline(one)(post))


def test_an_epoch_has_every_example_once_in_shuffled_batches_of_like_length():
    examples = [SimpleNamespace(length=n) for n in range(403)]
    dataset, orders = GroupedByLength(examples, 8, seed=0), []
    for epoch in (0, 1):
        dataset.on_epoch_begin(None, SimpleNamespace(epoch=epoch), None)
        orders.append([dataset[index].length for index in range(len(dataset))])
    batches = np.reshape(orders[0][:400], (50, 8))
    assert sorted(orders[0]) == sorted(orders[1]) == list(range(403))
    assert orders[0] != orders[1]
    assert np.ptp(batches, axis=1).max() <= 10
    assert abs(np.corrcoef(batches[:, 0], range(50))[0, 1]) < 0.5
