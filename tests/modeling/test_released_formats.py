import json

import pytest
from helpers import ROOT, TASKS, close

import kanjo
from kanjo.modeling.configuration import FORMAT_VERSION

CHECKPOINTS = ROOT / "tests" / "checkpoints"


@pytest.mark.parametrize(
    "folder", sorted(CHECKPOINTS.glob("v*/*")), ids=lambda folder: f"{folder.parent.name}-{folder.name}"
)
def test_a_released_checkpoint_gives_its_released_results(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert kanjo.pipeline(folder)(expected["posts"]) == close(expected["results"])


def test_the_current_format_has_a_checkpoint_of_each_class():
    assert {folder.name for folder in (CHECKPOINTS / f"v{FORMAT_VERSION}").iterdir()} >= set(TASKS)
