from types import SimpleNamespace

import pytest
import torch
from helpers import SHOES, build, config, weights

from kanjo.training.averaging import WeightAveraging, swap_with_mean
from kanjo.training.frozen_layers import freeze_lower_layers, layers_of, remembering
from kanjo.training.recipes import choose_recipe


def changed(folder, backbone):
    original = weights(backbone)
    return [name for name, each in weights(folder).items() if not torch.equal(each, original.get(name[9:], each))]


def test_best_leaves_the_lower_half_as_it_is(trained, train, backbone):
    assert {name.rsplit(".")[3] for name in changed(trained(), backbone("bert"))} == {"1"}
    for options in ("--frozen_layers 0", "--recipe paper --views reader", "--train_embeddings"):
        assert any(".layer.0." in name for name in changed(trained("bert", options), backbone("bert")))
    assert config(trained())["provenance"]["training"]["frozen_layers"] == 1
    assert "0..1" in train("--frozen_layers", 2, fails=True)


@pytest.mark.parametrize(("task", "posts"), [("multitask", 500), ("aspect", 500), ("sentence", 30_000)])
def test_every_layer_learns_aspects_and_large_corpora(task, posts):
    assert choose_recipe("best", task, posts=posts, is_bow=False, is_decoder=False, lora=False).frozen_share == 0


@pytest.mark.parametrize(("family", "task"), [("bert", "aspect"), ("xlm-r", "multitask"), ("modernbert", "sentence")])
def test_remembered_layers_give_the_same_gradients_without_running(backbone, family, task):
    model, processor, _ = build(backbone(family), task)
    freeze_lower_layers(model.backbone, 1)
    labels = {"writer": {"joy": 2}, "aspects": [{"term": "雨", "labels": {"joy": 1}}]}
    examples = processor.encode(
        [{"text": text, **labels} for text in ("雨", SHOES, "猫" * 99 + "雨")], with_labels=True
    )
    learning, runs = [each for each in model.parameters() if each.requires_grad], []

    def gradients():
        return torch.autograd.grad(model(**processor.collate(examples[::-1])).loss, learning)

    expected = gradients()
    linear = next(each for each in layers_of(model.backbone)[0].modules() if isinstance(each, torch.nn.Linear))
    with remembering(model, processor, 1, examples, bf16=False):
        linear.register_forward_hook(lambda *_: runs.append(1))
        torch.testing.assert_close(gradients(), expected)
        assert not runs
    gradients()
    assert runs


def test_weights_are_averaged_over_the_second_half():
    weight = torch.nn.Parameter(torch.zeros(1))
    optimizer = torch.optim.SGD([weight], lr=1, momentum=1e-9)
    assert not swap_with_mean(optimizer)
    for step in range(1, 61):
        weight.grad = -torch.ones(1)
        optimizer.step()
        WeightAveraging().on_step_end(None, SimpleNamespace(global_step=step, max_steps=60), None, optimizer=optimizer)
    for expected in ((40 + 50 + 60) / 3, 60):
        assert swap_with_mean(optimizer)
        assert weight.item() == pytest.approx(expected)
