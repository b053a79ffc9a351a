"""Each part of the personality paper against its equation."""

import numpy as np
import pytest
import torch
from helpers import SHOES, build

import kanjo
from kanjo.modeling.fusions import Fusion, PersonalityStream
from kanjo.modeling.heads import IntensityHeads
from kanjo.modeling.questionnaire import TRAITS, encode_profile, scoring_key
from kanjo.modeling.targets import Head
from kanjo.training.personality import pretrain_stream

ANSWERS = {"kind": "answers", "traits": [], "scale": [1, 7]}
SCORES = {"kind": "traits", "traits": list(TRAITS), "scale": [12, 84]}


@pytest.mark.parametrize("kind", ["diff", "prod", "concat", "all", "pc", "pa", "peb", "hybrid"])
def test_fusion_equals_its_formula(kind):
    torch.manual_seed(0)
    f, states, h_t, bias = Fusion(kind, 6, 8), torch.randn(2, 4, 6), torch.randn(2, 6), torch.randn(2, 8)
    h_p, present = torch.randn(2, 5 if kind in ("pc", "pa") else 6), torch.tensor([[True] * 3 + [False]] * 2)

    def affine(layer, x):
        return x @ layer.weight.T + layer.bias

    def peb():
        assert f.embed_bias.out_features == f.reduce_text.out_features == 50
        return torch.cat([affine(f.embed_bias, bias), affine(f.reduce_text, h_t)], 1) @ f.combine.weight.T

    def attention():
        query, tokens = affine(f.embed_traits, h_p) @ f.query.weight.T, states[:, :3]
        weights = (torch.einsum("bd,btd->bt", query, tokens @ f.key.weight.T) / 6**0.5).softmax(1)
        return torch.einsum("bt,btd->bd", weights, tokens @ f.value.weight.T)

    expected = {
        "diff": lambda: abs(h_t - h_p),
        "prod": lambda: h_t * h_p,
        "concat": lambda: torch.cat([h_t, h_p], 1),
        "all": lambda: torch.cat([abs(h_t - h_p), h_t * h_p, h_t, h_p], 1),
        "pc": lambda: torch.cat([affine(f.embed_traits, h_p), h_t], 1) @ f.combine.weight.T,
        "pa": attention,
        "peb": peb,
        "hybrid": lambda: torch.cat([abs(h_t - h_p), h_t * h_p, h_t, h_p, peb()], 1),
    }[kind]()
    torch.testing.assert_close(f(h_t, h_p, bias, states, present), expected)
    assert f.width == expected.shape[1]


def test_the_papers_head_is_a_softmax_for_each_emotion():
    heads = IntensityHeads(6, [Head("writer", "joy", 0, 3), Head("writer", "polarity", -2, 2)], "softmax").eval()
    h = torch.randn(3, 6)
    joy = heads(h, {}).softmax(-1)[:, 0]
    torch.testing.assert_close(joy[:, :4], (h @ heads.linear.weight[:4].T + heads.bias[0, :4]).softmax(-1))
    assert (joy[:, 4] == 0).all()


def test_the_key_sums_twelve_items_with_some_reversed():
    reversed_items = {4, 6, 9, 10, 14, 15, 19, 21, 24, 26, 34, 36, 39, 40, 42, 45, 46, 49, 50, 56, 59, 60}
    answers = np.random.default_rng(0).integers(1, 8, 60).tolist()
    scored = [8 - answer if item in reversed_items else answer for item, answer in enumerate(answers, 1)]
    traits = {trait: sum(scored[index::5]) for index, trait in enumerate(TRAITS)}
    np.testing.assert_allclose(
        encode_profile(answers, ANSWERS) @ scoring_key(), encode_profile(traits, SCORES), atol=1e-9
    )


@pytest.mark.parametrize("width", [32, 768])
def test_the_stream_learns_the_traits_and_its_sigmoid_layer_is_the_feature(width):
    torch.manual_seed(0)
    stream, answers = PersonalityStream(60, width), torch.randint(-3, 4, (40, 60)).float()
    traits = answers @ torch.tensor(scoring_key(), dtype=torch.float32)
    pretrain_stream(stream, answers, traits)
    torch.testing.assert_close(
        stream(answers), 1 / (1 + torch.exp(-answers @ stream.hidden.weight.T - stream.hidden.bias))
    )
    assert (stream.traits(stream(answers)) - traits).square().mean() < 0.02 * traits.var()
    assert not stream.hidden.weight.requires_grad


@pytest.mark.parametrize(
    ("trained_on", "profile", "message"),
    [
        (ANSWERS, [4] * 59, "60 answers, not 59"),
        (ANSWERS, [4] * 59 + [8], "answer 60 is missing or outside 1..7"),
        (ANSWERS, [4.5] * 60, "whole number"),
        (ANSWERS, dict.fromkeys(TRAITS, 4), "not on trait scores"),
        (SCORES, [4] * 60, "not on questionnaire answers"),
        (SCORES, dict.fromkeys(TRAITS, 4), "outside 12..84"),
        (SCORES, dict.fromkeys([*TRAITS[1:], "stability"], 40), "not on .*stability"),
    ],
)
def test_another_kind_or_scale_of_profile_is_refused(trained_on, profile, message):
    with pytest.raises(kanjo.InputError, match=message):
        build("bow", fusion="all", personality=trained_on)[2]({"text": SHOES, "personality": profile})


@pytest.mark.parametrize("task", ["sentence", "multitask"])
def test_with_no_profile_the_result_is_the_populations(task):
    model, _, analyze = build("bow", task, fusion="concat", personality=ANSWERS)
    model.mean_personality.fill_(1)
    unknown, average, other = analyze([SHOES, *({"text": SHOES, "personality": [answer] * 60} for answer in (5, 1))])
    assert (unknown["personalized"], average["personalized"]) == (False, True)
    assert unknown["writer"] == average["writer"] != other["writer"]


def test_a_model_with_no_fusion_says_that_it_did_not_personalize():
    assert build("bow")[2]({"text": SHOES, "history": []})["personalized"] is False
