"""What the benchmarks share."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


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


def mean_and_spread(values):
    return f"{np.mean(values):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else "")
