import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SHOES, close
from hub_server import TOKEN, Repo
from huggingface_hub import ModelCard
from transformers import AutoModel, AutoProcessor

import kanjo
from kanjo.datasets_scripts.credits import CHABSA, WRIME
from kanjo.hub.model_card import model_card

HISTORY = [{"text": "雨の朝", "writer": {"joy": 3}, "reader": {"joy": 0}}]
POSTS = [
    {"text": SHOES, "aspects": [{"term": "靴"}], "history": HISTORY, "personality": [2, 6] * 30},
    {"text": "電車が遅い。" * 30},
]
MODELS = {
    "me/bow": ("bow", "--fusion hybrid"),
    "me/lora": ("llama", "--task aspect --max_steps 1"),
    "me/multitask": ("bert-japanese", "--task multitask --fusion history"),
}


@pytest.fixture
def wrime_model(run, tmp_path):
    rows = [f"投稿{n}{'最高' * (n % 2)}\t{n % 10}\t{n % 2}" for n in range(60)]
    (tmp_path / "mine.tsv").write_text("\n".join(["Sentence\tUserID\tWriter_Joy", *rows]), encoding="utf-8")
    run(
        "train",
        "--data",
        tmp_path / "mine.tsv",
        "--backbone",
        "bow",
        "--output_dir",
        tmp_path / "model",
        "--max_steps",
        8,
    )
    return tmp_path / "model"


def test_pulled_models_give_the_same_results_without_kanjo(run, trained, hub, tmp_path):
    expected = {}
    for name, options in MODELS.items():
        run("push", "model", trained(*options), name)
        expected[name] = kanjo.pipeline(trained(*options))(POSTS[: 1 if name == "me/lora" else None])
    card = hub.repos["model", "me/lora"].files["README.md"].decode()
    example = re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]
    job = json.dumps({"models": list(MODELS), "posts": POSTS, "saved_again": str(tmp_path), "example": example})
    script = Path(__file__).with_name("without_kanjo.py")
    done = subprocess.run([sys.executable, script], input=job, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    results, printed = done.stdout.splitlines()
    assert json.loads(results) == close(
        {**{n: [e, e] for n, e in expected.items()}, "saved again": expected["me/multitask"]}
    )
    assert expected["me/multitask"][0]["personalized"]
    assert "'term': '雨'" in printed


def test_with_kanjo_no_remote_code_runs_and_revisions_work(run, trained, hub):
    run("push", "model", trained("bert-japanese"), "me/model")
    repo = hub.repos["model", "me/model"]
    first = repo.branches["main"]
    run("push", "model", trained(), "me/model")
    run("push", "model", trained("bow"), "me/model", "--revision", "light")
    for revision, family in ((first, "bert-japanese"), (None, "bert"), ("light", "bow")):
        assert kanjo.pipeline("me/model", revision=revision)(SHOES) == kanjo.pipeline(trained(family))(SHOES)
    for loaded in (AutoModel.from_pretrained("me/model"), AutoProcessor.from_pretrained("me/model")):
        assert type(loaded).__module__.startswith("kanjo.")
    assert not [request for request in hub.requests if request.endswith(".py")]
    assert "vocab.txt" in repo.commits[first]
    assert "vocab.txt" not in repo.commits[repo.branches["light"]]


def test_a_saved_folder_needs_no_network(trained, hub):
    folder = trained("bert-japanese")
    hub.requests.clear()
    assert kanjo.pipeline(folder)(SHOES)["writer"]
    assert hub.requests == []


def test_only_model_files_go_in_one_private_commit(run, trained, backbone, hub, tmp_path):
    folder = Path(shutil.copytree(trained("bert-japanese"), tmp_path / "model"))
    for name in ("optimizer.pt", "training_args.bin", "personality.csv", "notes.py", ".env", "posts.json"):
        (folder / name).write_text("private")
    listing = run("push", "model", folder, "me/model", "--dry-run")
    assert hub.requests == []
    run("push", "model", folder, "me/model")
    repo = hub.repos["model", "me/model"]
    assert sorted(repo.files) == sorted(listing.split()[1::2])
    assert (repo.private, len(repo.commits)) == (True, 2)
    assert list(hub.lfs.values()) == [(folder / "model.safetensors").read_bytes()]
    for name, content in repo.files.items():
        assert "/" not in name
        assert content != b"private"
        assert not any(secret.encode() in content for secret in (TOKEN, str(Path(backbone("bert-japanese")).parent)))


def test_a_public_repository_needs_public_by_either_route(run, trained, hub, tmp_path):
    repo = hub.repos["model", "me/model"] = Repo(private=False)
    train = [
        "train",
        "--data",
        "sample",
        "--backbone",
        "bow",
        "--max_steps",
        2,
        "--output_dir",
        tmp_path / "model",
        "--push_to_hub",
    ]
    assert "--public" in run("push", "model", trained(), "me/model", fails=True)
    assert "--public" in run(*train, fails=True)
    assert not repo.files
    assert not (tmp_path / "model").exists()
    run(*train, "--public", "--hub_token", TOKEN)
    assert len(repo.commits) == 2
    assert not [file for file in tmp_path.rglob("*.*") if TOKEN.encode() in file.read_bytes()]
    run(*train, "--overwrite", "--hub_model_id", "me/other")
    assert hub.repos["model", "me/other"].private
    run("push", "model", trained(), "me/other", "--public")
    assert not hub.repos["model", "me/other"].private


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"/api/": "drop"}, "could not be reached"),
        ({"/repos/create": 403}, "write access"),
        ({"/preupload/": 429}, "rate limit"),
        ({"/lfs/": 429}, "rate limit"),
        ({"/commit/": 500}, "answered 500"),
        ({"/info/lfs/": None, "/lfs/": "drop"}, "connection dropped"),
    ],
)
def test_a_failed_push_says_why_and_can_be_run_again(run, trained, hub, monkeypatch, faults, message):
    folder = trained()
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.faults.update(faults)
    assert message in run("push", "model", folder, "me/model", fails=True)
    assert not any(repo.files for repo in hub.repos.values())
    hub.faults.clear()
    run("push", "model", folder, "me/model")
    assert kanjo.pipeline("me/model")(SHOES) == kanjo.pipeline(folder)(SHOES)


def test_a_missing_or_wrong_token(run, trained, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    assert "does not accept the token" in run("push", "model", trained(), "me/model", fails=True)
    monkeypatch.delenv("HF_TOKEN")
    assert "no Hub token" in run("push", "model", trained(), "me/model", fails=True)


def test_the_card_holds_the_measured_results_and_the_datas_terms(run, wrime_model, tmp_path):
    card = ModelCard.load(wrime_model / "README.md")
    measured = json.loads(run("evaluate", wrime_model, tmp_path / "mine.tsv", "--split", "dev", "--json"))
    assert {each.metric_name: each.metric_value for each in card.data.eval_results} == {
        f"QWK, writer {name}": figures["qwk"] for name, figures in measured["writer"].items()
    }
    assert "not for judging individuals" in card.text
    assert str(tmp_path) not in str(card)
    run("train", "--data", "sample", "--backbone", wrime_model, "--output_dir", tmp_path / "further", "--max_steps", 1)
    for each in (card, further := ModelCard.load(tmp_path / "further" / "README.md")):
        assert each.data.license == "cc-by-nc-nd-4.0"
        assert "Kajiwara" in each.text
    assert not further.data.eval_results


def test_a_card_declares_the_strictest_licence_even_if_it_was_inherited():
    config = kanjo.PersonalityFusionConfig(backbone_config={"model_type": "bert"})
    config.provenance = {"credits": [CHABSA, WRIME]}
    assert ModelCard(model_card(config)).data.license == "cc-by-nc-nd-4.0"
