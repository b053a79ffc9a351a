import pytest
import torch
from helpers import SHOES, close
from transformers import AutoModel, AutoProcessor

import kanjo
from kanjo.modeling import precision

POSTS = [SHOES, "猫", "電車が最高" * 9]


def scores(results):
    return [each["score"] for result in results for each in result["writer"].values()]


@pytest.fixture
def folder(trained, monkeypatch):
    """A model, on a machine where bf16 is taken to be fast."""
    folder = trained("xlm-r", "--task multitask --fusion history")
    monkeypatch.setattr(precision, "LEAST_WIDTH", 0)
    monkeypatch.setattr(precision, "has_fast_bf16", lambda device_type: True)
    return folder


def products(analyze):
    dtypes = set()
    linear = next(each for each in analyze.model.backbone.modules() if isinstance(each, torch.nn.Linear))
    with linear.register_forward_hook(lambda module, inputs, output: dtypes.add(output.dtype)):
        analyze(POSTS)
    return dtypes


def test_bf16_is_the_default_and_changes_only_rounding(folder):
    analyze, exact = kanjo.pipeline(folder), kanjo.pipeline(folder, dtype=torch.float32)
    assert (products(analyze), products(exact)) == ({torch.bfloat16}, {torch.float32})
    assert {each.dtype for each in analyze.model.parameters()} == {torch.float32}
    assert scores(analyze(POSTS)) == close(scores(exact(POSTS)), 0.005)
    assert scores(map(analyze, POSTS)) == close(scores(analyze(POSTS)))


def test_the_plain_route_uses_it_too(folder):
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    batch = processor(SHOES)
    assert processor.decode(model(**batch), batch) == kanjo.pipeline(folder)([SHOES])


def test_weights_are_cast_once_a_block(folder):
    def casts(batch_size):
        with torch.profiler.profile(record_shapes=True) as profile:
            analyze(POSTS, batch_size=batch_size)
        return sum(each.name == "aten::_to_copy" and each.input_shapes[0] == [64, 32] for each in profile.events())

    analyze = kanjo.pipeline(folder)
    assert casts(1) == casts(3) > 0
