"""Seconds and peak memory of all that users wait for, as the input grows.

Sizes are tried on a bag-of-words model, so that kanjo's own work is what costs. `--models` adds real backbones.
"""

import argparse
import csv
import random
import sys
import tempfile
from pathlib import Path

from common import measured, trained

from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.json_rows import json_line
from kanjo.evaluation.tables import markdown_table

COMMANDS = {
    "predict, CSV to JSON Lines": "predict {sentence} {csv} --output {out}.jsonl",
    "predict, CSV to XLSX": "predict {sentence} {csv} --output {out}.xlsx",
    "predict with a history of that size": "predict {sentence} {csv} --history {jsonl} --output {out}.parquet",
    "predict, finding aspects, to CSV": "predict {multitask} {csv} --output {out}.csv",
    "report": "report {out}.csv",
    "evaluate, with the bootstrap": "evaluate {sentence} {jsonl} --split all --json",
    "push dataset, to a folder": "push dataset {jsonl} {out}-dataset",
    "analyze": "analyze {jsonl}",
    "agreement": "agreement {jsonl} {copy}",
}
# Prints the seconds of one call, after another that warms up.
IN_PYTHON = """
import json, sys, time, kanjo
analyze = kanjo.pipeline(sys.argv[1])
analyze({"text": "雨", "aspects": ["雨"]})
for file in sys.argv[2:]:
    posts = [json.loads(line) for line in open(file, encoding="utf-8")]
    started = time.perf_counter()
    for _ in analyze(iter(posts)): pass
    print(time.perf_counter() - started)
"""


def written(path, records):
    path.write_bytes(b"".join(map(json_line, records)))
    return path


def posts(count):
    """The sample's posts, each made unique, by 50 posts a writer."""
    sample, generator = load_corpus(["sample"]).records, random.Random(count)
    for number in range(count):
        record = {key: generator.choice(sample)[key] for key in ("writer", "reader", "time")}
        chosen = generator.choice(sample)
        yield {**record, "text": f"{chosen['text']}{number}", "aspects": chosen["aspects"], "writer_id": number // 50}


def cell(seconds, mebibytes):
    return f"{seconds:.3g} s, {mebibytes:.0f} MiB"


def time_sizes(folder, sizes):
    options = ["--data", "sample", "--backbone", "bow", "--fusion", "history"]
    names = {task: trained(folder / task, *options, "--task", task) for task in ("sentence", "multitask")}
    table = {name: [] for name in ("pipeline in Python, once loaded", *COMMANDS)}
    for size in sizes:
        records = list(posts(size))
        names |= {name: written(folder / f"{name}.jsonl", records) for name in ("jsonl", "copy")}
        names |= {"csv": folder / "posts.csv", "out": folder / f"out-{size}"}
        with names["csv"].open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["writer_id", "text"], *([r["writer_id"], r["text"]] for r in records)])
        done = measured("-c", IN_PYTHON, names["sentence"], written(folder / "texts", (r["text"] for r in records)))
        table["pipeline in Python, once loaded"].append(cell(float(done.output), done.mebibytes))
        for name, line in COMMANDS.items():
            table[name].append(cell(*measured("-m", "kanjo", *(word.format(**names) for word in line.split()))[:2]))
            print(f"{size:,} posts, {name}: {table[name][-1]}", file=sys.stderr)
    return markdown_table([[name, *cells] for name, cells in table.items()], ["posts", *(f"{n:,}" for n in sizes)])


def time_models(folder, models):
    records = list(posts(100))
    review = "".join(record["text"] for record in records)[:2000]
    inputs = {
        "one post": [{"text": records[0]["text"], "aspects": records[0]["aspects"]}],
        "8 aspects of a short post": [{"text": review[:40], "aspects": [{"start": n, "end": n + 2} for n in range(8)]}],
        "a review of 2,000 characters": [{"text": review, "aspects": [{"start": 0, "end": 2}]}],
        "a post with a history of 100": [{"text": "雨だ", "aspects": [], "history": records}],
    }
    files = [written(folder / f"{number}.jsonl", each) for number, each in enumerate(inputs.values())]
    columns = []
    for model in models:
        done, start = measured("-c", IN_PYTHON, model, *files), measured("-m", "kanjo", "predict", model, files[0])
        seconds = [f"{1000 * float(line):,.0f} ms" for line in done.output.split()]
        columns.append([*seconds, f"{done.mebibytes:.0f} MiB", cell(*start[:2])])
    rows = zip([*inputs, "peak memory of those", "the command, for one post"], *columns, strict=True)
    return markdown_table(list(rows), ["", *(Path(model).name for model in models)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1, 1000, 100_000])
    parser.add_argument("--models", nargs="+", default=[], help="trained models whose latency to time")
    arguments = parser.parse_args()
    print(f"kanjo --help: {cell(*measured('-m', 'kanjo', '--help')[:2])}")
    print(f"import kanjo: {cell(*measured('-c', 'import kanjo')[:2])}\n")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.sizes:
            print(time_sizes(Path(folder), arguments.sizes), end="\n\n")
        if arguments.models:
            print(time_models(Path(folder), arguments.models))


if __name__ == "__main__":
    main()
