import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers import SHOES, build, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from kanjo.annotation.store import Store
from kanjo.app.characters import describe_buttons
from kanjo.app.estimator import Estimator
from kanjo.app.server import create_app
from kanjo.modeling.characters import SINGLE
from kanjo.modeling.targets import DEFAULT_SCALES

OURS = {"X-Kanjo": "1"}
LABELS = dict.fromkeys(DEFAULT_SCALES, 0)
SHOE = {"start": 3, "end": 4, "labels": LABELS}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "labels.sqlite", create=True)
    store.set_posts([{"text": f"{SHOES} か\u3099", "writer": {"joy": 3}}])
    return store


def put(client, *aspects, annotator="a", revision=0, **answer):
    body = {"aspects": list(aspects), "dismissed": [], **answer}
    return client.put(f"/api/posts/1?annotator={annotator}&revision={revision}", json=body, headers=OURS)


@given(st.text(st.sampled_from("猫が か\u3099\r\n\0\ud800👨\u200d🇯🇵ｶﾞa　\t") | st.characters(), max_size=30))
def test_buttons_spell_the_text_and_carry_code_point_offsets(text):
    buttons = describe_buttons(text)
    assert "".join(button["text"] for button in buttons) == text
    assert all(text[button["start"] : button["end"]] == button["text"] for button in buttons)


def test_nouns_are_found_after_spaces_and_control_characters():
    assert [each["text"] for each in describe_buttons(" \0走る  猫と これ") if each["noun"]] == list("猫これ")


@pytest.mark.parametrize(
    ("aspects", "message"),
    [
        ([{"labels": LABELS}], "needs a span"),
        ([{**SHOE, "labels": {"joy": 1}}], "needs a polarity"),
        ([{**SHOE, "labels": {**LABELS, "joy": 4}}], "joy: 4"),
        ([{**SHOE, "end": 99}], "not inside"),
        ([{**SHOE, "end": 17}], "splits a character"),
        ([{**SHOE, "start": 15, "end": 16}], "white space"),
        ([SHOE, SHOE], "twice"),
    ],
)
def test_a_bad_answer_is_refused_and_leaves_no_entry(store, aspects, message):
    response = put(create_app(store, None).test_client(), *aspects)
    assert response.status_code == 400
    assert message in response.json["error"]
    assert store.annotated_posts() == []


def test_annotators_at_once_keep_their_own_labels_and_see_no_others(store):
    app = create_app(store, None)

    def work(number):
        aspect = {**SHOE, "end": 4 + number}
        for revision in range(4):
            labelled = {**aspect, "labels": {**LABELS, "joy": revision}}
            assert put(app.test_client(), labelled, annotator=number, revision=revision).status_code == 200

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    ((_, annotations),) = store.annotated_posts()
    assert {name: (each["end"], each["labels"]["joy"]) for name, (each,) in annotations.items()} == {
        str(number): (4 + number, 3) for number in range(6)
    }
    assert "joy" not in app.test_client().get("/api/posts/1?annotator=new", headers=OURS).text


def test_a_repeated_save_is_harmless_and_a_stale_one_refused(store):
    client = create_app(store, None).test_client()
    assert [put(client, SHOE).json["revision"] for _ in range(2)] == [1, 1]
    assert put(client, no_aspects=True).status_code == 409


@pytest.mark.parametrize(
    ("token", "headers", "status"),
    [
        (None, OURS, 200),
        (None, {}, 403),
        (None, {**OURS, "Origin": "http://localhost:9"}, 403),
        (None, {**OURS, "Host": "rebound.example"}, 403),
        (None, {**OURS, "Host": "[::1]:8000"}, 200),
        ("secret", OURS, 401),
        ("secret", {**OURS, "Authorization": "Bearer sécret"}, 401),
        ("secret", {**OURS, "Authorization": "Bearer secret", "Host": "lab.example"}, 200),
    ],
)
def test_who_is_answered(store, token, headers, status):
    response = create_app(store, None, token).test_client().get("/api/posts/1?annotator=a", headers=headers)
    assert response.status_code == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_models_suggestions_are_kept_as_first_shown(store, backbone):
    model, _, analyze = build(backbone("bert"), "multitask")
    torch.nn.init.constant_(model.tagger.classify.bias[SINGLE], 50)
    client = create_app(store, Estimator(analyze)).test_client()
    suggestions = client.get("/api/posts/1?annotator=a", headers=OURS).json["suggestions"]
    assert [each["term"] for each in suggestions[:3]] == list("新しい")
    later = create_app(store, None).test_client()
    assert later.get("/api/posts/1?annotator=a", headers=OURS).json["suggestions"] == suggestions
    assert put(later, suggestions[0]).json["answer"]["aspects"][0]["source"] == "accepted"
    assert put(later, suggestions[0], annotator="b").json["answer"]["aspects"][0]["source"] == "scratch"
    reply = client.post("/api/estimate", json={"text": SHOES}, headers=OURS).json
    assert [len(reply["petals"][view]) for view in ("writer", "reader")] == [8, 8]


def test_mistakes_on_the_command_line(run, tmp_path):
    posts = write_jsonl(tmp_path / "posts.jsonl", [SHOES])
    assert "--annotate FILE" in run("app", fails=True)
    assert "needs --token" in run("app", "--annotate", posts, "--host", "0.0.0.0", fails=True)
    assert "not a database" in run("app", "--annotate", posts, "--database", posts, fails=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("app", "--annotate", posts, "--port", taken.getsockname()[1], fails=True)
    assert "exists" in run("app", "--annotate", posts, "--export", posts, fails=True)
    assert "no post has been answered" in run("app", "--annotate", posts, "--export", tmp_path / "o.jsonl", fails=True)


@pytest.mark.parametrize("command", ["", "app", "agreement", "analyze", "report"])
def test_commands_with_no_model_start_without_torch_or_an_extra(command):
    arguments = [sys.executable, "-m", "kanjo", *command.split(), "--help"]
    log = subprocess.run(arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in log.stderr.splitlines()}
    assert "kanjo.cli.main" in imported
    assert not imported & {"torch", "transformers", "flask"}
