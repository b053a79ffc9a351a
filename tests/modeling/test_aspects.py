import itertools
from functools import cache

import numpy as np
import pytest
import torch
from helpers import SHOES, build
from hypothesis import given
from hypothesis import strategies as st
from tiny import FAMILIES
from transformers import AutoModelForCausalLM

import kanjo
from kanjo.modeling.characters import spans_of_tags, tag_characters
from kanjo.modeling.extraction import find_terms
from kanjo.modeling.targets import MISSING

PIECES = [
    "靴",
    "は",
    "雨が",
    "い",
    "ｶﾞ",
    "ｰ",
    "…",
    "👨‍👩‍👧",
    "😀",
    "\n",
    "\r\n",
    " ",
    "　",
    "\x00",
    "電車",
    "Ａb",
    "[SEP]",
    "㍿",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join)
built = cache(build)


@pytest.mark.parametrize("family", FAMILIES)
@given(text=TEXTS, data=st.data())
def test_offsets_are_exact_in_the_users_own_text(backbone, family, text, data):
    analyze = built(backbone(family), "multitask")[2]
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    found, asked = analyze([text, {"text": text, "aspects": [{"start": start, "end": end}]}])
    assert [(each["term"], each["start"], each["end"]) for each in asked["aspects"]] == [(text[start:end], start, end)]
    for each in found["aspects"]:
        assert text[each["start"] : each["end"]] == each["term"] == each["term"].strip()
        assert text[each["end"] : each["end"] + 1] not in ("ﾞ", "\u200d")


@pytest.mark.parametrize("family", FAMILIES)
@given(before=TEXTS, after=TEXTS)
def test_a_term_is_read_through_its_own_token(backbone, family, before, after):
    processor = built(backbone(family), "multitask")[1]
    batch = processor({"text": f"{before} 猫 {after}", "aspects": ["猫"]})
    place = batch["characters"][0, batch["aspect_spans"][0, 0, 0], 0]
    token = batch["input_ids"].flatten()[batch["token_index"][0, place]]
    assert token == processor.tokenizer(" 猫", add_special_tokens=False)["input_ids"][-1]


@given(st.lists(st.integers(1, 4), min_size=2, max_size=12), st.integers(0, 1))
def test_tags_spell_any_spans_even_adjacent_ones(sizes, step):
    edges = np.cumsum([0, *sizes]).tolist()
    spans = list(itertools.pairwise(edges))[:: step + 1]
    tags = tag_characters(edges[-1], spans)
    assert spans_of_tags(tags) == spans
    assert find_terms(np.eye(5)[tags][None], np.ones((1, len(tags)), bool)) == [spans]


@pytest.mark.parametrize(("family", "task"), [("bert", "aspect"), ("llama", "aspect"), ("bert-japanese", "multitask")])
def test_each_occurrence_of_a_term_has_its_own_result(backbone, family, task):
    text = "朝の雨は好き、夜の雨は嫌い"
    result = built(backbone(family), task)[2]({"text": text, "aspects": [{"term": "夜"}, {"term": "雨"}]})
    _, first, second = result["aspects"]
    assert [each["start"] for each in result["aspects"]] == [7, 2, 9]
    assert first["labels"] != second["labels"]


@pytest.mark.parametrize(
    ("aspects", "message"),
    [
        ([{"term": "傘"}], "does not occur"),
        ([{"term": "靴", "start": 2, "end": 3}], "reads 'い'"),
        ([{"start": 3, "end": 99}], "not inside"),
        (None, "rates given aspects"),
    ],
)
def test_bad_aspects_are_refused(backbone, aspects, message):
    with pytest.raises(kanjo.InputError, match=message):
        built(backbone("bert"), "aspect")[2]({"text": SHOES, "aspects": aspects})


def test_the_papers_pair_is_sentence_then_term(backbone):
    processor = build(backbone("bert-japanese"), "aspect", pooling="first")[1]
    batch, expected = (
        processor({"text": SHOES, "aspects": ["雨"]}),
        processor.tokenizer(SHOES, "雨", return_token_type_ids=True),
    )
    real = batch["pair_attention_mask"][0] == 1
    assert batch["pair_input_ids"][0, real].tolist() == expected["input_ids"]
    assert batch["pair_token_type_ids"][0, real].tolist() == expected["token_type_ids"]


@pytest.mark.parametrize(("encoding", "rows"), [("span", 1), ("pair", 4)])
def test_how_often_a_post_is_read(backbone, encoding, rows):
    model, _, analyze = build(backbone("bert"), "multitask", aspect_encoding=encoding)
    read = []
    model.backbone.register_forward_hook(lambda _, __, output: read.append(len(output.last_hidden_state)))
    analyze({"text": SHOES, "aspects": ["靴", "雨", "最高"]})
    assert sum(read) == rows


def test_the_papers_loss_is_the_sentences_plus_the_sum_over_aspects(backbone):
    model, processor, _ = build(backbone("bert"), "multitask", aspect_encoding="pair", head="softmax", pooling="first")
    aspects = [{"term": "靴", "labels": {"joy": 3}}, {"term": "雨", "labels": {"polarity": -1}}]
    output = model(
        **processor.collate(processor.encode([{"text": SHOES, "writer": {"joy": 1}, "aspects": aspects}], True))
    )
    sentence, words = output.logits[0].log_softmax(-1), output.aspect_logits[0].log_softmax(-1)
    torch.testing.assert_close(output.loss, -(sentence[0, 1] + words[0, 0, 3] + words[1, 8, 1]))


def test_not_annotated_differs_from_having_no_aspects(backbone):
    processor = built(backbone("bert"), "multitask")[1]
    unknown, none = processor.collate(processor.encode([{"text": SHOES}, {"text": SHOES, "aspects": []}], True))[
        "tag_labels"
    ]
    assert (unknown == MISSING).all()
    assert (none == 0).all()


def test_constrained_decoding_is_the_language_models_own_choice_among_digits(backbone):
    model, processor, _ = build(backbone("llama"), "aspect", head="softmax")
    batch = processor([{"text": SHOES, "aspects": ["雨"]}, {"text": "雨", "aspects": ["雨"]}])
    output = model(**batch)
    ids = batch["pair_input_ids"].clone()
    digits = torch.tensor(model.config.answer_token_ids)
    ids[batch["pair_focus_mask"]] = digits[output.logits.argmax(-1).flatten()]
    real = batch["pair_attention_mask"][1] == 1
    text = processor.tokenizer.decode(ids[1, real])
    assert text.startswith("<|start|>user\nRate")
    assert f"【雨】<|end|>\n<|start|>assistant\njoy: {output.levels[1, 0, 0]}\nsadness: " in text.replace("】\n", "】")

    language_model = AutoModelForCausalLM.from_pretrained(backbone("llama"), dtype=torch.float32)
    logits = language_model(ids[1:, real]).logits[0, batch["pair_focus_mask"][1, real].roll(-1)][:, digits[:4]]
    torch.testing.assert_close(output.logits[1, 0, :, :4], logits, atol=1e-5, rtol=0)

    # Taught the same answer, it gives the same logits in one pass, and the loss is on the digits alone.
    taught = model.train()(**batch, aspect_labels=output.logits.argmax(-1).float())
    torch.testing.assert_close(taught.logits, output.logits, atol=1e-5, rtol=0)
    torch.testing.assert_close(taught.loss, -output.logits.log_softmax(-1).max(-1).values.sum() / 2)
