"""Time and peak memory of `kanjo predict` as a file grows. The model is a bag of words, so the file is what costs."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import trained

from kanjo.datasets_scripts.corpus import load_corpus


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--format", default="csv", choices=("csv", "xlsx", "jsonl", "parquet"))
    arguments = parser.parse_args()
    texts = [record["text"] for record in load_corpus(["sample"]).records]
    with tempfile.TemporaryDirectory() as folder:
        model = trained(
            Path(folder, "model"), "--data", "sample", "--backbone", "bow", "--views", "writer", "--max_steps", 5
        )
        posts = Path(folder, "posts.csv")
        for rows in arguments.rows:
            with posts.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerow(["id", "text"])
                csv.writer(file).writerows([n, f"{texts[n % len(texts)]}{n}"] for n in range(rows))
            started = time.perf_counter()
            command = [
                sys.executable,
                "-m",
                "kanjo",
                "predict",
                model,
                posts,
                "--output",
                f"{folder}/out.{arguments.format}",
            ]
            _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
            if status:
                sys.exit("kanjo predict failed")
            print(f"{rows:,} rows: {time.perf_counter() - started:.0f} s, peak {usage.ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main()
