"""What the benchmarks share."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WRIME_FILES = ("emotions.tsv", "polarity.tsv")
WRIME_HELP = f"a folder with {' and '.join(WRIME_FILES)}"
# A child starts with its parent's peak memory, so a small process stands between this one and the one measured.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(f"\\n{time.perf_counter() - started} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}", end="")
"""


def benchmark_parser(description, data_help):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=data_help)
    parser.add_argument("--backbone", default=MINILM)
    parser.add_argument("--output_dir", type=Path, default=Path("runs/benchmarks"))
    return parser


def trained(folder, *options):
    """Train with the command, unless the folder holds a finished model."""
    if not (folder / "config.json").exists():
        command = [sys.executable, "-m", "kanjo", "train", "--output_dir", folder, *options]
        subprocess.run(list(map(str, command)), check=True, stdout=sys.stderr)
    return folder


class Measured(NamedTuple):
    seconds: float
    mebibytes: float
    output: str


def measured(*arguments):
    """Run Python with `arguments`. The memory figure is right on Linux."""
    command = [sys.executable, "-c", _WATCHER, *map(str, arguments)]
    output, _, figures = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.rpartition("\n")
    return Measured(*map(float, figures.split()), output)


def rate(work, items):
    """Items a second, after a few that warm up."""
    work(items[:8])
    started = time.perf_counter()
    work(items)
    return len(items) / (time.perf_counter() - started)


def mean_and_spread(values):
    return f"{np.mean(values):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else "")
