import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import FAMILIES, make_backbone
from tokenizers import Tokenizer

from kanjo.modeling.text import clean_text, text_key
from kanjo.modeling.times import parse_time
from kanjo.modeling.tokenization import Frame, TextSplitter, load_tokenizer
from kanjo.modeling.windows import split_into_windows


@given(st.text(st.sampled_from("あｶﾞ \r\n\x00\t😀\ud800")))
def test_every_clean_character_maps_back_to_its_original(text):
    clean = clean_text(text)
    assert [text[position].replace("\ud800", "\ufffd") for position in clean.positions] == list(clean.text)
    assert "\x00" not in clean.text


def test_copies_of_a_post_share_a_key():
    assert text_key("ｶﾞｰﾝ！\r\n雨 ") == text_key("ガーン!雨") != text_key("ガーン雨")


@given(st.integers(0, 300), st.integers(8, 70), st.integers(0, 2), st.integers(0, 1))
def test_windows_keep_every_token_once_and_in_order(length, window, before, after):
    ids = list(range(10, 10 + length))
    windows = split_into_windows(ids, Frame([1] * before, [], [2] * after, (0, 0)), window)
    kept = [windows.rows[row][column] for row, column in windows.kept]
    assert max(map(len, windows.rows)) <= window
    assert [token for token in kept if token >= 10] == ids == [kept[place] for place in windows.token_places]


@pytest.mark.parametrize("family", FAMILIES)
def test_special_tokens_in_a_post_stay_text(backbone, family):
    tokenizer = load_tokenizer(backbone(family))
    forbidden = {
        i for i, token in tokenizer.added_tokens_decoder.items() if token.special and "unk" not in token.content.lower()
    }
    (tokens,) = TextSplitter(tokenizer)(["雨[SEP]雨</s>雨＜/s＞<s>[CLS]<|end|>"])
    assert forbidden
    assert forbidden.isdisjoint(tokens.ids)


@pytest.mark.parametrize("family", FAMILIES)
def test_frames_are_the_tokenizers_own(backbone, family):
    tokenizer = load_tokenizer(backbone(family))
    splitter = TextSplitter(tokenizer)
    (post, term), frame = splitter(["雨がつらい", "雨"]), splitter.pair_frame
    assert [*frame.before, *post.ids, *frame.between, *term.ids, *frame.after] == tokenizer("雨がつらい", "雨")[
        "input_ids"
    ]


@pytest.mark.parametrize("family", ["bert-japanese", "bow"])
def test_tokens_are_placed_in_text_that_the_tokenizer_normalised(backbone, family):
    text = "ｶﾞｰﾝ… 𩸽𩸽の電車\n最高"
    (tokens,) = TextSplitter(load_tokenizer(backbone(family)))([text], with_spans=True)
    assert [text[start:end] for start, end in tokens.spans[-3:]] == ["の", "電車", "最高"]
    assert text[slice(*tokens.spans[0])].startswith("ｶﾞ")
    assert len(tokens.spans) == len(tokens.ids)


def test_a_tokenizer_file_is_not_rebuilt_after_its_declared_class(tmp_path):
    config = Path(make_backbone("modernbert", tmp_path), "tokenizer_config.json")
    config.write_text(json.dumps({**json.loads(config.read_text()), "tokenizer_class": "LlamaTokenizer"}))
    expected = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode("新しい靴は最高").ids
    assert load_tokenizer(str(tmp_path))("新しい靴は最高")["input_ids"] == expected


@pytest.mark.parametrize(
    "text", ["2016/06/08 15:25", " 2016/6/8 15:25", "2016年6月8日 15時25分", "2016-06-09T00:25+09:00"]
)
def test_times(text):
    assert parse_time(text).isoformat() == "2016-06-08T15:25:00"


@pytest.mark.parametrize("text", ["20166/21 18:56", "2016/13/01", "", None])
def test_broken_times(text):
    assert parse_time(text) is None
