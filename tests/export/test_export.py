import json
import sys
from pathlib import Path

import pytest
import torch
from helpers import SHOES, build, close, parse_jsonl, write_jsonl
from transformers import AutoModel, AutoProcessor

import kanjo
from kanjo.cli.main import main
from kanjo.export import run as exporting
from kanjo.export.conversion import to_export

HISTORY = [{"text": f"電車が遅い{n}", "writer": {"anger": 3}} for n in range(5)]
POSTS = [
    {"text": SHOES, "aspects": ["靴", "雨"], "history": HISTORY},
    {"text": "あのねえ、" * 40 + "猫", "aspects": ["猫"]},
    {"text": "", "aspects": []},
]


@pytest.fixture(scope="module")
def model(trained):
    return trained("xlm-r", "--task multitask --fusion history")


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    assert main(["export", model, str(folder)]) == 0
    return folder


@pytest.mark.parametrize(
    ("family", "task"), [("bert", "aspect"), ("modernbert", "multitask"), ("llama", "sentence"), ("bow", "sentence")]
)
def test_every_family_converts_for_rows_of_any_length(backbone, family, task):
    model, _, analyze = build(backbone(family), task)
    export = to_export(analyze)
    for length in (1, 7, 60):
        inputs = {"input_ids": torch.arange(5, 5 + length)[None], "attention_mask": torch.ones(1, length, dtype=int)}
        inputs |= {"token_type_ids": inputs["input_ids"] % 2} if family == "bert" else {}
        expected, states = (each.backbone(**inputs).last_hidden_state for each in (model, export))
        assert (states - expected).norm() < 0.02 * expected.norm()


def test_an_outlier_channel_does_not_drown_the_others(backbone):
    model, _, analyze = build(backbone("bert"))
    layer = model.backbone.encoder.layer[1]
    layer.intermediate.dense.bias.data[0] = 300
    layer.output.dense.weight.data *= 20
    layer.output.dense.weight.data[:, 0] = 0
    inputs = torch.arange(5, 25)[None], torch.ones(1, 20, dtype=int)
    expected, states = (each.backbone(*inputs).last_hidden_state for each in (model, to_export(analyze)))
    assert (states - expected).norm() < 0.02 * expected.norm()


def test_an_export_serves_aspects_and_history_whatever_the_batch(model, exported):
    analyze = kanjo.pipeline(exported)
    results = analyze(POSTS)
    for result, original in zip(results[:2], kanjo.pipeline(model)(POSTS), strict=False):
        for own, theirs in (
            (result["writer"], original["writer"]),
            *((a["labels"], b["labels"]) for a, b in zip(result["aspects"], original["aspects"], strict=True)),
        ):
            assert [each["score"] for each in own.values()] == close([each["score"] for each in theirs.values()], 0.005)
    assert results[0]["writer"]["anger"]["score"] > analyze(SHOES)["writer"]["anger"]["score"] + 0.3
    assert [analyze(post) for post in POSTS] == close(results)
    batch = (processor := AutoProcessor.from_pretrained(exported))(POSTS)
    assert processor.decode(AutoModel.from_pretrained(exported)(**batch), batch) == close(results)


def test_an_export_is_a_model_to_every_command_but_training(run, exported, hub, tmp_path):
    (result,) = parse_jsonl(run("predict", exported, write_jsonl(tmp_path / "posts.jsonl", [SHOES])))
    assert "extraction" in json.loads(run("evaluate", exported, "sample", "--json"))
    run("push", "model", exported, "me/fast")
    assert kanjo.pipeline("me/fast")(SHOES) == close(result)
    assert "is an export" in run(
        "train", "--data", "sample", "--backbone", exported, "--output_dir", tmp_path, fails=True
    )
    assert "an export already" in run("export", exported, tmp_path / "again", fails=True)
    for file in exported.iterdir():
        assert sys.prefix.encode() not in file.read_bytes()
        assert str(Path(__file__).parents[2]).encode() not in file.read_bytes()


def test_given_data_the_loss_is_printed(run, trained, tmp_path):
    model = trained("bow")
    table = run("export", model, tmp_path, "--data", "sample")
    row = next(line for line in table.splitlines() if "writer pooled" in line).split("|")
    measured = [json.loads(run("evaluate", each, "sample", "--split", "dev", "--json")) for each in (model, tmp_path)]
    assert [cell.strip() for cell in row[2:4]] == [f"{each['writer']['pooled']['qwk']:.3f}" for each in measured]


def test_nothing_is_replaced_unasked_and_a_wrong_conversion_is_not_saved(run, trained, exported, monkeypatch, tmp_path):
    def spoilt(analyze):
        export = to_export(analyze)
        export.post_heads.bias.data[:, 3] += 5
        return export

    model = trained("bow")
    assert "--overwrite" in run("export", model, exported, fails=True)
    assert "its own model" in run("export", model, model, "--overwrite", fails=True)
    monkeypatch.setattr(exporting, "to_export", spoilt)
    assert "nothing was saved" in run("export", model, tmp_path / "out", fails=True)
    assert not (tmp_path / "out").exists()
