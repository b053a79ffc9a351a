import json

import pytest
from helpers import ROOT, TASKS, close, config

import kanjo
from kanjo.modeling.configuration import FORMAT_VERSION

CHECKPOINTS = ROOT / "tests" / "checkpoints"


@pytest.mark.parametrize(
    "folder", sorted(CHECKPOINTS.glob("v*/*")), ids=lambda folder: f"{folder.parent.name}-{folder.name}"
)
def test_a_released_checkpoint_gives_its_released_results(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    # Which way an activation rounds to int8 can differ between CPUs.
    tolerance = 0.01 if folder.name == "export" else 3e-4
    assert kanjo.pipeline(folder)(expected["posts"]) == close(expected["results"], tolerance)


def test_each_class_and_each_format_has_a_checkpoint():
    folders = list(CHECKPOINTS.glob("v*/*"))
    assert {folder.name for folder in folders} >= set(TASKS)
    assert {config(folder)["format_version"] for folder in folders} == set(range(1, FORMAT_VERSION + 1))
