import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import SHOES, parse_jsonl, write_jsonl
from playwright.sync_api import expect
from tiny import SAMPLE

from kanjo.annotation.store import Store

MARKUP = "<img src=x onerror=alert(1)><b>太字</b>"
EMOJI = "👨‍👩‍👧とか\u3099き氷\n最高"


@pytest.fixture
def posts(tmp_path):
    return write_jsonl(tmp_path / "posts.jsonl", [SHOES, EMOJI, MARKUP])


def answers(posts):
    return [post.annotations for post in Store(posts.with_name("posts.jsonl.sqlite")).annotated_posts()]


def select(page, first, last):
    for index in (first, last):
        page.locator("#post button").nth(index).click()


def choose(page, **labels):
    for target, level in labels.items():
        page.click(f'#labels [data-target="{target}"] [data-level="{level}"]')


def add(page, first, last, **labels):
    count = page.locator("#aspects li").count()
    select(page, first, last)
    choose(page, **labels)
    page.click("#add")
    expect(page.locator("#aspects li")).to_have_count(count + 1)


def test_two_people_label_a_file_check_their_agreement_and_train(serve, visit, run, tmp_path):
    posts = write_jsonl(tmp_path / "posts.jsonl", [record["text"] for record in SAMPLE[:4]])
    url = serve("--annotate", posts).url
    first, second = visit(url, "青木"), visit(url, "Bell", "ja-JP")
    for number in range(4):
        for page in (first, second):
            expect(page.locator("#position")).to_have_value(str(number + 1))
            add(page, 0, 1 + (page is second and number == 0), polarity=number - 2, joy=number)
            page.keyboard.press("n")
    expect(first.locator("#answered")).to_have_text("4 answered")
    expect(second.locator("#answered")).to_have_text("4 件回答済み")
    with first.expect_download() as download:
        first.click("#export")
    download.value.save_as(export := tmp_path / "export.jsonl")
    for source in (export, f"{posts}.sqlite"):
        agreement = json.loads(run("agreement", source, "--json"))
        assert agreement["average"] == {"jaccard": 0.6, "emotion_qwk": 1, "polarity_qwk": 1}
    options = ["--task", "multitask", "--backbone", "bow", "--max_steps", 2]
    run("train", "--data", export, "--output_dir", tmp_path / "model", *options)
    assert len(json.loads((tmp_path / "model" / "config.json").read_text())["targets"]["aspects"]) == 9


def test_warnings_editing_deleting_and_no_aspects(serve, visit, posts):
    page = visit(serve("--annotate", posts).url, "a")
    expect(page.locator("#post .noun")).to_have_text(["靴", "最", "高", "雨"])
    choose(page, polarity=1)
    page.click("#add")
    expect(page.locator("#warning")).to_contain_text("term")
    page.click("#clear")
    select(page, 3, 0)
    page.click("#add")
    expect(page.locator("#warning")).to_contain_text("polarity")
    assert answers(posts) == []
    page.click("#clear")
    add(page, 3, 3, polarity=2, joy=3)
    page.click("#aspects .edit")
    select(page, 0, 3)
    choose(page, trust=1)
    page.click("#add")
    expect(page.locator("#aspects li")).to_contain_text("新しい靴polarity +2joy 3trust 1")
    page.click("#no-aspects")
    expect(page.locator("#warning")).to_contain_text("Delete")
    page.click("#aspects .delete")
    expect(page.locator("#answered")).to_have_text("0 answered")
    page.click("#no-aspects")
    expect(page.locator("#answered")).to_have_text("1 answered")
    assert answers(posts) == [{"a": []}]
    page.click("#language")
    expect(page.locator("#no-aspects")).to_contain_text("対象語なし")


def test_the_keyboard_alone_and_offsets_in_code_points(serve, visit, posts):
    page = visit(serve("--annotate", posts).url, "a")
    for key in ("x", "n"):
        page.keyboard.press(key)
    expect(page.locator("#post button")).to_have_text(["👨‍👩‍👧", "と", "か\u3099", "き", "氷", "↵", "最", "高"])
    for key in (*["ArrowRight"] * 3, "Space", *["ArrowRight"] * 2, "Space", "4", "q", "q", "Shift+I", "Enter", "n"):
        page.keyboard.press(key)
    expect(page.locator("#position")).to_have_value("3")
    (aspect,) = answers(posts)[1]["a"]
    assert (aspect["start"], aspect["end"], aspect["term"]) == (6, 10, EMOJI[6:10])
    assert {name: level for name, level in aspect["labels"].items() if level} == {"joy": 2, "trust": 3, "polarity": 1}


def test_posts_and_names_are_text(serve, visit, posts):
    page = visit(serve("--annotate", posts).url, MARKUP)
    page.fill("#position", "3")
    page.keyboard.press("Enter")
    expect(page.locator("#post button")).to_have_count(len(MARKUP))
    add(page, 0, len(MARKUP) - 1, polarity=0)
    expect(page.locator("#aspects b")).to_have_text(MARKUP)
    expect(page.locator("#who")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_reload_a_killed_server_and_a_closed_tab_lose_nothing(serve, visit, posts):
    server = serve("--annotate", posts)
    page = visit(server.url, "a")
    add(page, 3, 3, polarity=2)
    select(page, 10, 10)
    choose(page, polarity=-1)
    expect(page.locator('#labels [data-level="-1"]')).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(page.locator("#term")).to_have_text("雨")
    server.kill()
    page.click("#add")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    server.start()
    expect(page.locator("#aspects b")).to_have_text(["靴", "雨"])
    server.kill()
    page.locator("#aspects .delete").first.click()
    expect(page.locator("#trouble")).to_be_visible()
    page.close()
    server.start()
    page = page.context.new_page()
    page.goto(server.url)
    page.fill("#name", "a")
    page.click("#start")
    expect(page.locator("#name-note")).to_contain_text("has answers already")
    page.click("#start")
    expect(page.locator("#workbench")).to_be_visible()
    assert [aspect["term"] for aspect in answers(posts)[0]["a"]] == ["雨"]


def test_a_stale_window_overwrites_nothing(serve, visit, posts):
    url = serve("--annotate", posts).url
    one, other = visit(url, "a"), visit(url, "a")
    add(one, 3, 3, polarity=2)
    other.click("#no-aspects")
    expect(other.locator("#trouble")).to_contain_text("Another window")
    expect(other.locator("#aspects b")).to_have_text(["靴"])


def test_suggestions_count_only_once_accepted_and_are_told_apart(serve, visit, run, posts, tmp_path):
    url = serve("--annotate", posts).url
    store = Store(posts.with_name("posts.jsonl.sqlite"))
    found = [{"term": SHOES[n], "start": n, "end": n + 1, "labels": {"polarity": 1}} for n in (3, 5, 6, 10)]
    store.note_suggestions("a", store.post_ids()[0], found)
    page = visit(url, "a")
    expect(page.locator("#suggestions li")).to_have_count(4)
    assert answers(posts) == []
    page.locator("#suggestions .dismiss").nth(2).click()
    expect(page.locator("#suggestions li")).to_have_count(3)
    page.locator("#suggestions .edit").nth(1).click()
    add(page, 5, 6, joy=2)
    add(page, 0, 2, polarity=0)
    page.reload()
    expect(page.locator("#suggestions b")).to_have_text(["靴", "雨"])
    page.keyboard.press("a")
    expect(page.locator("#aspects li")).to_have_count(4)
    run("app", "--annotate", posts, "--export", tmp_path / "out.jsonl")
    (record,) = parse_jsonl((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
    sources = {aspect["term"]: aspect["source"] for aspect in record["aspects"]}
    assert sources == {"新しい": "scratch", "靴": "accepted", "最高": "edited", "雨": "accepted"}


def test_another_site_can_neither_read_nor_write(serve, visit, posts):
    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    url = serve("--annotate", posts).url
    attempt = """([url, init]) => fetch(url, init).then((response) => response.text(), () => "refused")"""
    headers = {"X-Kanjo": "1", "Content-Type": "application/json"}
    write = {"method": "PUT", "headers": headers, "body": '{"aspects": [], "dismissed": [], "no_aspects": true}'}
    target = f"{url}api/posts/1?annotator=a&revision=0"
    with HTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = visit(f"http://127.0.0.1:{site.server_port}/")
        assert {page.evaluate(attempt, [target, init]) for init in ({}, {"headers": headers}, write)} == {"refused"}
        page.close()
        site.shutdown()
    assert answers(posts) == []
    assert json.loads(visit(url).evaluate(attempt, [target, write]))["revision"] == 1


def test_a_token_comes_in_the_address_or_is_asked_for(serve, visit, posts):
    url = serve("--annotate", posts, "--token", "open+sesame").url
    assert "token" not in visit(url, "a").url
    page = visit(url.partition("#")[0])
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_contain_text("wrong")
    page.fill("#token", "open+sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_be_visible()
