import os
import sys
import tempfile
from functools import cache

from hub_server import TOKEN, Hub

# Set before the Hub client is imported: no test may leave loopback or touch the user's caches.
_home, _hub = tempfile.TemporaryDirectory(), Hub()
for _name in [name for name in os.environ if name.startswith("HF_")]:
    del os.environ[_name]
os.environ.update(
    HF_HOME=_home.name,
    HF_ENDPOINT=_hub.url,
    HF_TOKEN=TOKEN,
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    NO_PROXY="127.0.0.1",
    GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
    OMP_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
)

import datasets  # noqa: E402
import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from tiny import make_backbone  # noqa: E402

from kanjo.cli.main import main  # noqa: E402

datasets.config.USE_PARQUET_EXPORT = False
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
def hub():
    for state in (_hub.repos, _hub.lfs, _hub.faults, _hub.requests):
        state.clear()
    return _hub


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
