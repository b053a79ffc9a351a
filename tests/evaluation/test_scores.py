import json
import math
import warnings

import evaluate
import numpy as np
import pytest
from helpers import write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from tiny import SAMPLE

import kanjo
from kanjo.evaluation import qwk
from kanjo.evaluation.kappa import quadratic_weighted_kappa
from kanjo.evaluation.ratings import Predictions, to_ratings
from kanjo.evaluation.scores import score_predictions
from kanjo.modeling.targets import EMOTIONS, Head


def reference(truth, predicted, low=0, high=3):
    with warnings.catch_warnings(action="ignore"):
        return cohen_kappa_score(truth, predicted, labels=range(low, high + 1), weights="quadratic")


@given(st.lists(st.tuples(st.sampled_from([-2, 1, 2]), st.integers(-2, 2)), min_size=1))
def test_qwk_is_scikit_learns_over_the_full_scale(pairs):
    truth, predicted = zip(*pairs, strict=True)
    assert quadratic_weighted_kappa(truth, predicted) == pytest.approx(reference(truth, predicted, -2, 2), nan_ok=True)


def test_qwk_is_an_evaluate_metric():
    metric = evaluate.load(qwk.__file__)
    assert metric.compute(predictions=[0, 3, 1], references=[0, 3, 3])["qwk"] == pytest.approx(
        reference([0, 3, 3], [0, 3, 1])
    )
    assert math.isnan(metric.compute(predictions=[1, 1], references=[1, 1])["qwk"])
    with pytest.raises(ValueError, match="whole numbers"):
        qwk.QuadraticWeightedKappa().compute(predictions=[1.9, 0], references=[1, 0])


def test_evaluate_agrees_with_the_pipeline_and_scikit_learn(run, trained, tmp_path):
    records = [{**r, "readers": [r["reader"], r["writer"]]} for r in SAMPLE if r["split"] == "test"]
    file = write_jsonl(tmp_path / "test.jsonl", records)
    scores = json.loads(run("evaluate", trained(), file, "--json"))
    results = kanjo.pipeline(trained())([record["text"] for record in records])
    truth = np.array([[record["writer"][name] for name in EMOTIONS] for record in records])
    levels = np.array([[result["writer"][name]["level"] for name in EMOTIONS] for result in results])
    writer = scores["writer"]
    assert writer["pooled"]["qwk"] == pytest.approx(reference(truth.ravel(), levels.ravel()), abs=1e-5)
    assert writer["macro"]["qwk"] == pytest.approx(np.mean(list(map(reference, truth.T, levels.T))), abs=1e-5)
    assert writer["joy"]["mae"] == pytest.approx(abs(truth - levels)[:, 0].mean(), abs=1e-5)
    assert writer["pooled"]["accuracy"] == pytest.approx((truth == levels).mean(), abs=1e-5)
    assert (
        scores["human_readers"]["reader2"]["pooled"]["qwk"] == 1 > scores["human_readers"]["reader1"]["pooled"]["qwk"]
    )
    assert "QWK against the writer" in run("evaluate", trained(), file)


def test_intervals_resample_writers_and_undefined_stays_undefined():
    truth = [0, 3] * 100
    levels = truth[:100] + truth[100:][::-1]
    ratings = {
        Head("writer", "joy", 0, 3): to_ratings(zip(range(200), truth, levels, levels, strict=True)),
        Head("writer", "fear", 0, 3): to_ratings((n, 0, 0, 0) for n in range(200)),
    }
    by_writer = score_predictions(Predictions([{"writer_id": str(n // 100)} for n in range(200)], ratings))["writer"]
    by_post = score_predictions(Predictions([{} for _ in range(200)], ratings))["writer"]
    assert (by_writer["joy"]["qwk"], by_writer["joy"]["interval"]) == (0, [-1, 1])
    assert -0.2 < by_post["joy"]["interval"][0] < 0 < by_post["joy"]["interval"][1] < 0.2
    assert by_writer["fear"]["qwk"] is by_writer["macro"]["qwk"] is None


def test_extraction_and_mixed_posts():
    def aspect(start, polarity):
        return {"start": start, "end": start + 1, "labels": {"polarity": polarity}}

    records = [{"aspects": [aspect(0, 1), aspect(2, -1)]}, {"aspects": [aspect(0, 1)]}, {"aspects": []}]
    found = {
        0: [aspect(0, {"level": 1}), aspect(2, {"level": 1})],
        1: [aspect(1, {"level": 1})],
        2: [aspect(0, {"level": 0})],
    }
    ratings = {Head("aspects", "polarity", -2, 2): to_ratings([(0, 1, 1, 1), (0, -1, 1, 1), (1, 1, 1, 1)])}
    scores = score_predictions(Predictions(records, ratings, found))
    figures = [scores["extraction"][name] for name in ("precision", "recall", "f1", "end_to_end_f1")]
    assert figures == pytest.approx([2 / 4, 2 / 3, 4 / 7, 2 / 7], abs=1e-5)
    assert scores["mixed_polarity_aspects"]["polarity"]["accuracy"] == 0.5


def test_history_share_scores_the_same_posts_with_or_without_a_fusion(run, trained):
    plain, adapted = (
        json.loads(run("evaluate", trained("bow", options), "sample", "--history-share", 0.15, "--json"))
        for options in ("", "--fusion history")
    )
    assert (plain["posts"], plain["personalized_posts"], adapted["posts"], adapted["personalized_posts"]) == (
        62,
        0,
        62,
        62,
    )
    assert plain["reader"] == adapted["reader"]
    assert plain["writer"] != adapted["writer"]
