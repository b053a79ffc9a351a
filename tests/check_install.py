"""`make wheel`: installs kanjo from a wheel and from its git URL, outside the checkout, then trains and predicts."""

import json
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent.resolve()


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def check(requirement, folder):
    venv.create(folder)
    python, kanjo = folder / "bin" / "python", folder / "bin" / "kanjo"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", requirement)
    # The dependencies are borrowed from this environment. Its editable kanjo is not: that needs its own .pth file.
    packages = call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    Path(packages, "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    call(kanjo, "train", "--data", "sample", "--backbone", "bow", "--max_steps", 5, "--output_dir", "model", cwd=folder)
    result = call(kanjo, "predict", "model", "-", input="雨がつらい\n", cwd=folder)
    assert len(json.loads(result)["writer"]) == 9
    print(f"{requirement}: trains and predicts")


with tempfile.TemporaryDirectory() as temporary:
    call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", temporary, ROOT)
    (wheel,) = Path(temporary).glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"kanjo"}
    for folder, installed in (
        ("src/kanjo", "kanjo"),
        ("modeling", "kanjo/modeling"),
        ("datasets_scripts", "kanjo/datasets_scripts"),
    ):
        tracked = call("git", "ls-files", cwd=ROOT / folder).split()
        assert not (absent := {f"{installed}/{name}" for name in tracked} - set(names)), absent
    check(wheel, Path(temporary, "from-wheel"))
    check(f"git+{ROOT.as_uri()}", Path(temporary, "from-git"))
