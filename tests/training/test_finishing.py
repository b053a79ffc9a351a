import json

import numpy as np
import pytest
import torch
from helpers import write_jsonl

from kanjo.evaluation.calibration_error import expected_calibration_error
from kanjo.evaluation.ratings import to_ratings
from kanjo.modeling.heads import IntensityHeads
from kanjo.modeling.targets import Head
from kanjo.training.calibration import calibrate, lean_on_readers
from kanjo.training.cut_points import fit_cut_points
from kanjo.training.dev_metrics import Rated

HEADS = [Head("writer", "joy", 0, 3), Head("writer", "polarity", -2, 2), Head("reader", "joy", 0, 3)]
FREQUENCIES = {"writer.joy": [0.6, 0.2, 0.1, 0.1]}


def heads_and_labels(kind):
    """Heads whose probabilities are true of the labels."""
    torch.manual_seed(0)
    layer, features = IntensityHeads(8, HEADS, kind).eval().requires_grad_(False), torch.randn(4000, 8)
    layer.linear.weight.normal_(std=0.3)
    return layer, features, torch.distributions.Categorical(logits=layer(features, FREQUENCIES)).sample().float()


@pytest.mark.parametrize("kind", ["ordinal", "softmax"])
def test_overconfident_heads_are_calibrated_in_their_weights(kind):
    layer, features, labels = heads_and_labels(kind)
    truth = layer(features, FREQUENCIES).softmax(-1)
    layer.linear.weight *= 2
    assert (layer(features, FREQUENCIES).softmax(-1) - truth).abs().mean() > 0.04
    rated = calibrate(layer, FREQUENCIES, Rated(HEADS, layer(features, FREQUENCIES), labels))
    torch.testing.assert_close(layer(features, FREQUENCIES).softmax(-1), rated.logits.softmax(-1))
    assert (rated.logits.softmax(-1) - truth).abs().mean() < 0.012


def test_a_few_writers_habits_do_not_set_the_temperature():
    def temperature_moves(new_writers):
        layer, features, _ = heads_and_labels("ordinal")
        base, _ = layer.ordinal_terms(FREQUENCIES)
        logits = layer(features[:200], FREQUENCIES)
        labels = torch.distributions.Categorical(logits=logits + base).sample().float()
        calibrate(layer, FREQUENCIES, Rated(HEADS, logits, labels), new_writers)
        return layer.bias[0].abs().max()

    assert temperature_moves(3) < temperature_moves(300) / 3
    assert temperature_moves(0) == temperature_moves(300)


@pytest.mark.parametrize("readers_are_right", [True, False])
def test_writer_heads_lean_on_readers_only_where_dev_gains(readers_are_right):
    layer, features, labels = heads_and_labels("ordinal")
    if readers_are_right:
        labels[:, 0] = labels[:, 2]
    before = layer(features, FREQUENCIES)
    after = lean_on_readers(layer, FREQUENCIES, Rated(HEADS, before, labels)).logits
    torch.testing.assert_close(layer(features, FREQUENCIES).softmax(-1), after.softmax(-1))
    assert torch.equal(before, after) is not readers_are_right


def test_the_calibration_error_of_a_worked_example(run, trained):
    rows = [(0, 1, 0, 0, 0.95, 0.05), (1, 1, 0, 0, 0.91, 0.09), (2, 2, 0, 0, 0.35, 0.65), (3, 1, 0, 0, 0.39, 0.61)]
    error = expected_calibration_error({Head("writer", "stars", 1, 2): to_ratings(rows)})
    assert error == pytest.approx((1 - 0.93) / 2 + (0.63 - 0.5) / 2)
    errors = json.loads(run("evaluate", trained(), "sample", "--json"))["ece"]
    assert f"writer {errors['writer']:.3f}, reader {errors['reader']:.3f}" in run("evaluate", trained(), "sample")


def test_a_collapsed_model_fails_and_leaves_nothing(train, tmp_path):
    message = train("--learning_rate", 5, "--num_train_epochs", 13, "--patience", 99, fails=True)
    assert "collapsed to a constant" in message
    assert list((tmp_path / "model").iterdir()) == []


def test_constant_levels_pass_only_in_a_run_that_its_user_cut_short(train, run, tmp_path):
    data = write_jsonl(tmp_path / "posts.jsonl", [{"text": "雨" * n + "猫", "joy": 1} for n in range(30)])
    assert "collapsed to a constant" in train(data=data, fails=True)
    train("--max_steps", 2, data=data)
    assert "one and the same level for writer.joy" in run.err


def test_cut_points_restore_the_labels_spread_and_stay_among_seen_levels():
    generator, head = np.random.default_rng(0), Head("writer", "polarity", -2, 2)
    labels = generator.integers(-1, 2, 2000)
    scores = 0.2 * labels + generator.normal(0, 0.25, 2000)
    cuts = fit_cut_points(head, np.bincount(labels + 2, minlength=5), scores)
    assert cuts == sorted(cuts)
    assert np.searchsorted(cuts, scores).std() == pytest.approx(labels.std(), abs=0.1)
    assert (head.low + np.searchsorted(cuts, [-2.0, 2.0])).tolist() == [-1, 1]
