import subprocess
import sys

import psutil
import pytest
import torch
from helpers import ROOT

from kanjo.cli.main import COMMANDS, main
from kanjo.cli.threads import undo_launcher_default


@pytest.mark.parametrize("command", [*COMMANDS, "reproduce personality", "push dataset"])
def test_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert f"usage: kanjo {command}" in capsys.readouterr().out


def test_a_mistake_exits_2_with_one_message(tmp_path):
    command = [sys.executable, ROOT / "train.py", "--data", "typo.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", "kanjo train: error: typo.csv: no such file\n")


def test_a_push_in_a_process_of_its_own_knows_the_models(trained, tmp_path):
    subprocess.run([sys.executable, "-m", "kanjo", "push", "model", trained(), tmp_path / "copy"], check=True)
    assert (tmp_path / "copy" / "config.json").exists()


@pytest.mark.parametrize("targets", ["empathy", "empathy=7..1", "joy,joy", "macro=0..1"])
def test_bad_targets(capsys, targets):
    with pytest.raises(SystemExit, match="2"):
        main(["train", "--targets", targets])
    assert "--targets" in capsys.readouterr().err


@pytest.mark.parametrize(("launchers_environment", "expected"), [({}, [4]), ({"OMP_NUM_THREADS": "1"}, [])])
def test_the_launchers_one_thread_is_undone_unless_it_was_asked_for(monkeypatch, launchers_environment, expected):
    chosen = []
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setattr(psutil.Process, "environ", lambda _: launchers_environment)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 8)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    undo_launcher_default()
    assert chosen == expected
