"""What every model promises, over every family of backbone."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from helpers import SHOES, TASKS, build, close
from safetensors.torch import load_file, save_file
from tiny import FAMILIES
from transformers import AutoModel, AutoModelForSequenceClassification, AutoProcessor, Trainer, TrainingArguments

import kanjo
from kanjo.modeling.targets import EMOTIONS

LONG = "今日は普通の一日だった。" * 40 + SHOES
POSTS = [
    {"text": SHOES, "aspects": [{"start": 3, "end": 4}, {"term": "雨"}]},
    {"text": LONG, "aspects": [{"term": "雨"}]},
    {"text": "ｶﾞｰﾝ…[SEP]</s>\x00😀\ud800電車", "aspects": [{"term": "電車"}]},
    {"text": "晴れ", "aspects": []},
]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("family", [*FAMILIES, "bow"])
def test_saved_model_gives_the_same_results_by_every_route(backbone, tmp_path, family, task):
    _, processor, analyze = build(backbone(family), task)
    expected = [analyze(post) for post in POSTS]
    analyze.save_pretrained(tmp_path)

    model, reloaded = AutoModel.from_pretrained(tmp_path), AutoProcessor.from_pretrained(tmp_path)
    batch = reloaded(POSTS, return_tensors="pt")
    assert type(model) is TASKS[task]
    assert all(torch.equal(batch[name], tensor) for name, tensor in processor(POSTS).items())
    assert reloaded.decode(model(**batch), batch) == close(expected)
    assert kanjo.pipeline(tmp_path)(POSTS) == close(expected)
    assert model.dtype == torch.float32
    for file in tmp_path.glob("*.json"):
        assert backbone(family) == "bow" or backbone(family) not in file.read_text(encoding="utf-8")


def test_level_score_and_probabilities_agree(trained):
    analyze = kanjo.pipeline(trained())
    result = analyze(SHOES)
    assert list(result) == ["text", "writer", "reader"]
    assert list(result["writer"]) == [*EMOTIONS, "polarity"]
    for head in analyze.model.config.post_heads:
        estimate, cuts = result[head.group][head.target], analyze.model.config.cut_points[head.name]
        assert sum(estimate["probabilities"]) == pytest.approx(1, abs=1e-3)
        mean = sum(level * share for level, share in enumerate(estimate["probabilities"], head.low))
        assert estimate["score"] == pytest.approx(mean, abs=1e-3)
        assert estimate["level"] == head.low + sum(estimate["score"] > cut for cut in cuts)


def test_pipeline_keeps_order_and_the_kind_of_its_input(trained):
    analyze = kanjo.pipeline(trained())
    texts = [LONG, "雨", SHOES, ""]
    assert [result["text"] for result in analyze(texts)] == texts
    stream = analyze(iter(texts))
    assert next(stream) == close(analyze(LONG))
    assert analyze([]) == []
    assert analyze(" \n") == {"text": " \n", "writer": {}, "reader": {}}
    assert analyze({"id": "7", "text": "雨"})["id"] == "7"


@pytest.mark.parametrize(
    ("post", "message"), [(None, "post 2: a post is"), ({"body": "雨"}, "post 2"), ("あ" * 100_001, "limit")]
)
def test_bad_posts_are_refused_by_number(trained, post, message):
    with pytest.raises(kanjo.InputError, match=message):
        kanjo.pipeline(trained())(["雨", post])


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_the_end_of_a_long_post_is_read(backbone, pooling):
    model, processor, _ = build(backbone("xlm-r"), pooling=pooling)
    batch = processor([LONG + "最高" * 20, LONG + "最悪" * 20])
    first, second = model(**batch).logits
    assert batch["input_ids"].shape[1] == 64
    assert not torch.equal(first, second)


def test_from_backbone_keeps_the_pretrained_weights(backbone):
    model = build(backbone("bert"))[0]
    original = AutoModel.from_pretrained(backbone("bert")).state_dict()
    assert all(torch.equal(weights, original[name]) for name, weights in model.backbone.state_dict().items())
    assert model.backbone.config._attn_implementation == "sdpa"


def test_a_saved_model_reloads_with_fused_attention(trained):
    assert AutoModel.from_pretrained(trained()).backbone.config._attn_implementation == "sdpa"


def test_a_plain_backbone_is_not_a_model(backbone):
    with pytest.raises(kanjo.InputError, match="from_backbone"):
        kanjo.PersonalityFusionForEmotionIntensity.from_pretrained(backbone("bert"))
    with pytest.raises(kanjo.InputError, match="not a trained kanjo model"):
        kanjo.pipeline(backbone("bert"))


def test_missing_weights_are_an_error(trained, tmp_path):
    file = Path(shutil.copytree(trained(), tmp_path / "model"), "model.safetensors")
    save_file({name: each for name, each in load_file(file).items() if "post_heads" not in name}, file)
    with pytest.raises(kanjo.InputError, match="lacks 3 weights"):
        AutoModel.from_pretrained(file.parent)


def test_a_newer_format_is_refused(trained, tmp_path):
    file = Path(shutil.copytree(trained(), tmp_path / "model"), "config.json")
    file.write_text(json.dumps({**json.loads(file.read_text()), "format_version": 99}))
    with pytest.raises(kanjo.InputError, match=r"format version 99.*upgrade"):
        kanjo.pipeline(file.parent)


def test_the_aspect_model_is_a_sequence_classifier(trained):
    assert (
        type(AutoModelForSequenceClassification.from_pretrained(trained("xlm-r", "--task aspect"))) is TASKS["aspect"]
    )


def test_a_saved_model_is_a_backbone_and_passes_on_its_heads(trained):
    before = AutoModel.from_pretrained(trained())
    same, other = build(trained())[0], build(trained(), "aspect")[0]
    assert torch.equal(same.post_heads.linear.weight, before.post_heads.linear.weight)
    assert torch.equal(
        other.backbone.encoder.layer[1].output.dense.weight, before.backbone.encoder.layer[1].output.dense.weight
    )


def test_a_missing_label_adds_no_loss(backbone):
    model, processor, _ = build(backbone("bert"))

    def loss(labels):
        return model(**processor.collate(processor.encode([{"text": SHOES, "writer": labels}], with_labels=True))).loss

    assert loss({}) == 0
    assert loss({"joy": 2}).item() == pytest.approx(-model(**processor(SHOES)).logits[0, 0].log_softmax(-1)[2].item())


def test_accumulated_gradients_equal_one_large_batch_under_the_stock_trainer(backbone, tmp_path):
    def step(size, accumulation):
        torch.manual_seed(0)
        model, processor, _ = build(backbone("modernbert"))
        model.post_heads.dropout.p = 0
        examples = processor.encode([{"text": SHOES[n:], "writer": {"joy": n % 4}} for n in range(8)], with_labels=True)
        arguments = TrainingArguments(
            tmp_path, use_cpu=True, max_steps=1, optim="sgd", learning_rate=0.1, max_grad_norm=0, save_strategy="no",
            per_device_train_batch_size=size, gradient_accumulation_steps=accumulation,
        )  # fmt: skip
        Trainer(model, arguments, data_collator=processor.collate, train_dataset=examples).train()
        return model.post_heads.bias

    assert step(8, 1).abs().max() > 0
    torch.testing.assert_close(step(2, 4), step(8, 1))
