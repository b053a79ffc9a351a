import json

import pytest
from helpers import ROOT, TASKS, close

import kanjo
from kanjo.modeling.configuration import EXPORT_FORMAT_VERSION, FORMAT_VERSION

CHECKPOINTS = ROOT / "tests" / "checkpoints"


@pytest.mark.parametrize(
    "folder", sorted(CHECKPOINTS.glob("v*/*")), ids=lambda folder: f"{folder.parent.name}-{folder.name}"
)
def test_a_released_checkpoint_gives_its_released_results(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    # Which way an activation rounds to int8 can differ between CPUs.
    tolerance = 0.01 if folder.name == "export" else 3e-4
    assert kanjo.pipeline(folder)(expected["posts"]) == close(expected["results"], tolerance)


def test_the_current_format_has_a_checkpoint_of_each_class():
    assert {folder.name for folder in (CHECKPOINTS / f"v{FORMAT_VERSION}").iterdir()} >= set(TASKS)
    assert (CHECKPOINTS / f"v{EXPORT_FORMAT_VERSION}" / "export").is_dir()
