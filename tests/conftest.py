import os
import tempfile
from functools import cache

# Set before the Hub client is imported: no test may reach the network or the user's caches.
_home = tempfile.TemporaryDirectory()
os.environ.update(HF_HOME=_home.name, HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
os.environ.pop("HF_TOKEN", None)

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from tiny import make_backbone  # noqa: E402

from kanjo.cli.main import main  # noqa: E402

settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """The folder of a tiny backbone, by family."""
    return cache(lambda family: family if family == "bow" else make_backbone(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def trained(backbone, tmp_path_factory):
    """The folder of a model trained for a few steps on the sample, by family and `kanjo train` options."""

    @cache
    def train(family="bert", options=""):
        folder = str(tmp_path_factory.mktemp("model"))
        common = ["--data", "sample", "--backbone", backbone(family), "--output_dir", folder]
        assert main(["train", *common, "--max_steps", "6", "--bf16", "false", *options.split()]) == 0
        return folder

    return train


@pytest.fixture
def run(capsys):
    """Run the command in this process. Gives stdout, or stderr when a mistake is expected."""

    def command(*arguments, fails=False):
        capsys.readouterr()
        code = main(list(map(str, arguments)))
        command.out, command.err = capsys.readouterr()
        assert code == (2 if fails else 0), command.err
        return command.err if fails else command.out

    return command
