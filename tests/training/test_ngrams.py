import random

import pytest
import torch
from helpers import SHOES, build, close, config, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import kanjo
from kanjo.modeling.ngrams import hash_ngrams
from kanjo.training.dev_metrics import Rated
from kanjo.training.ngram_weights import add_ngrams

SCALES = {"scales": {"joy": [0, 3]}, "targets": {"writer": ["joy"]}}


def posts(count, seed, joy=lambda text: 3 * ("猫雨" in text)):
    """Only the order of two characters tells the label."""
    generator = random.Random(seed)
    texts = ["".join(generator.choices("あいうえお", k=5)) + generator.choice(["猫雨", "雨猫"]) for _ in range(count)]
    return [{"text": text, "writer": {"joy": joy(text)}} for text in texts]


def with_ngrams(backbone, dev):
    """An untrained model after `add_ngrams`, its pipeline, and dev's logits as that function reports them."""
    torch.manual_seed(0)
    model, processor, analyze = build(backbone("bert"), **SCALES)
    train, probes = (processor.encode(each, with_labels=True) for each in (posts(200, 0), dev))
    batch = processor.collate(probes)
    rated = Rated(processor.post_heads, model(**batch).logits.detach(), batch["labels"])
    return model, analyze, add_ngrams(model, processor, train, probes, rated).logits


def gap(analyze):
    joyful, flat = (result["writer"]["joy"]["score"] for result in analyze(["あ猫雨", "あ雨猫"]))
    return joyful - flat


def test_ngrams_learn_what_the_backbone_missed_as_far_as_dev_agrees(backbone):
    model, analyze, logits = with_ngrams(backbone, dev := posts(200, 1))
    torch.testing.assert_close(model(**analyze.processor(dev)).logits, logits)
    assert gap(analyze) > 1
    _, misled, _ = with_ngrams(backbone, posts(200, 1, lambda text: 3 * ("雨猫" in text)))
    assert gap(misled) < gap(analyze) / 4


def test_ngrams_are_kept_through_saving_and_further_training(train, backbone, tmp_path):
    folder = train("--max_steps", 2, data=write_jsonl(tmp_path / "posts.jsonl", posts(300, 0)))
    analyze = kanjo.pipeline(folder)
    assert gap(analyze) > 1
    assert analyze(["あ猫雨", SHOES * 3, ""])[0] == close(analyze("あ猫雨"))
    further = train("--max_steps", 2, "--backbone", folder, data=tmp_path / "posts.jsonl", folder="further")
    assert gap(kanjo.pipeline(further)) > 1
    paper = train("--max_steps", 2, "--recipe", "paper", folder="paper")
    assert [config(each)["format_version"] for each in (folder, further, paper)] == [2, 2, 1]
    batch = analyze.processor(SHOES)
    with pytest.raises(kanjo.InputError, match="ngrams"):
        analyze.model(batch["input_ids"], batch["attention_mask"], batch["token_index"])


@given(st.text(st.characters()))
def test_any_text_has_distinct_buckets_that_white_space_does_not_change(text):
    buckets = hash_ngrams(text, 64).tolist()
    assert buckets == sorted(set(buckets) & set(range(64)))
    assert hash_ngrams(f"\u3000{text}\r\n", 64).tolist() == buckets
