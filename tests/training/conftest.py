import pytest


@pytest.fixture
def train(run, backbone, tmp_path):
    def command(*options, data="sample", family="bert", folder="model", fails=False):
        common = ["--data", data, "--backbone", backbone(family), "--output_dir", tmp_path / folder, "--bf16", "false"]
        message = run("train", *common, *options, fails=fails)
        return message if fails else tmp_path / folder

    return command
