import numpy as np
import pytest
from helpers import SHOES, build, close
from hypothesis import given
from hypothesis import strategies as st

import kanjo
from kanjo.datasets_scripts.writers import summarise_histories
from kanjo.modeling.history import WriterHistory
from kanjo.modeling.targets import Head

JOY = [Head("writer", "joy", 0, 3)]


def counted(history, post):
    earlier = WriterHistory(history, JOY).earlier_than(post)
    return earlier.history.observed.before(earlier)[0].tolist()


def test_emotional_bias_is_the_mean_standard_score():
    ratings = [(3, [1, 1, 0]), (0, [2, 0, 1]), (1, [1, 1, 1])]
    history = [{"text": str(w), "writer": {"joy": w}, "readers": [{"joy": r} for r in rs]} for w, rs in ratings]
    history.append({"text": "no reader saw this", "writer": {"joy": 3}})
    scores = [(w - np.mean([w, *rs])) / np.std([w, *rs]) for w, rs in ratings[:2]]
    bias = WriterHistory(history, JOY).earlier_than({"text": SHOES}).emotional_bias()
    assert bias == pytest.approx([(sum(scores) + 0) / 3])


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(1, 4), st.integers(0, 3)), min_size=1), st.data())
def test_only_earlier_posts_count_and_never_a_copy(rows, data):
    history = [{"text": text, "time": f"2020-01-0{day}", "writer": {"joy": joy}} for text, day, joy in rows]
    text, day, _ = data.draw(st.sampled_from(rows))
    own_row = [row[:2] for row in rows].index((text, day))
    earlier = [
        joy for row, (other, its_day, joy) in enumerate(rows) if (its_day, row) < (day, own_row) and other != text
    ]
    assert counted(history, {"text": f" {text}\n", "time": f"2020/1/{day}"}) == [earlier.count(n) for n in range(4)]


def test_without_times_rows_give_the_order():
    history = [{"text": text, "writer": {"joy": joy}} for joy, text in enumerate("abc")]
    assert counted(history, {"text": "b"}) == [1, 0, 0, 0]
    assert counted(history, {"text": "new"}) == [1, 1, 1, 0]


def test_a_broken_time_stays_behind_the_row_above():
    times = ["2020/1/1", "20201/2", "2020/1/5"]
    history = [{"text": time, "time": time, "writer": {"joy": joy}} for joy, time in enumerate(times)]
    assert counted(history, {"text": "new", "time": "2020-01-03"}) == [1, 1, 0, 0]


@pytest.mark.parametrize("task", ["sentence", "multitask"])
def test_history_shifts_the_writers_probabilities_by_observed_over_expected(backbone, task):
    model, processor, analyze = build(backbone("bert"), task, fusion="history")
    model.post_heads.linear.weight.data *= 30
    history = [{"text": text, "writer": {"joy": 3}} for text in ("雨", "電車が遅い", "最高")]
    post = {"text": SHOES, "history": history}
    plain, adapted = analyze([SHOES, post])
    expected = np.sum([analyze(each["text"])["writer"]["joy"]["probabilities"] for each in history], axis=0)
    odds = np.array(plain["writer"]["joy"]["probabilities"]) * (np.array([0, 0, 0, 3]) + 2.5) / (expected + 2.5)
    assert adapted["writer"]["joy"]["probabilities"] == pytest.approx(odds / odds.sum(), abs=1e-3)
    assert (adapted["writer"]["fear"], adapted["reader"]) == (close(plain["writer"]["fear"]), close(plain["reader"]))
    assert (plain["personalized"], adapted["personalized"]) == (False, True)
    batch = processor([SHOES, post])
    assert processor.decode(model(**batch), batch) == close([plain, adapted])


@pytest.mark.parametrize("joined", [False, True])
def test_a_history_is_encoded_once_a_writer(backbone, joined):
    model, processor, analyze = build(backbone("bert"), fusion="history")
    history = [{"text": f"雨{n}", "writer_id": "1", "writer": {"joy": 1}} for n in range(7)]
    summary = summarise_histories(history, processor.writer_heads)["1"]
    rows = []
    model.backbone.register_forward_hook(lambda _, __, output: rows.append(len(output.last_hidden_state)))
    analyze([{"text": f"晴れ{n}", "history": summary if joined else list(history)} for n in range(50)], batch_size=4)
    assert sum(rows) == 50 + 7


def test_a_history_label_off_its_scale_is_refused():
    with pytest.raises(kanjo.InputError, match="post 1: history post 2: joy: 4 is not"):
        build("bow", fusion="history")[2](
            {"text": SHOES, "history": [{"text": "雨"}, {"text": "雪", "writer": {"joy": 4}}]}
        )
