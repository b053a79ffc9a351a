"""Aspects on chABSA: the multi-task model beside the pair model, in accuracy and speed."""

import time

from common import benchmark_parser, trained

import kanjo
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.evaluation.run import evaluate
from kanjo.evaluation.tables import figure, markdown_table

ROUNDS = 3
TASKS = ("multitask", "aspect")


def main():
    parser = benchmark_parser(__doc__, "a folder with train/, dev/ and test/")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    arguments = parser.parse_args()
    records = load_corpus([arguments.data]).split(arguments.split)
    crowded = [record for record in records if len(record["aspects"]) >= 4]
    pipelines, rows = {}, []
    for task in arguments.tasks:
        options = ["--task", task, "--data", arguments.data, "--backbone", arguments.backbone]
        pipelines[task] = kanjo.pipeline(trained(arguments.output_dir / f"chabsa-{task}", *options))
    seconds = {task: [] for task in pipelines}
    for _ in range(ROUNDS):
        for task, analyze in pipelines.items():
            started = time.perf_counter()
            analyze(crowded)
            seconds[task].append(time.perf_counter() - started)
    for task, analyze in pipelines.items():
        scores = evaluate(analyze, records)
        given = [
            scores[group]["polarity"][name]
            for group in ("aspects", "mixed_polarity_aspects")
            for name in ("accuracy", "qwk")
        ]
        found = [
            figure(scores["extraction"][name]) if "extraction" in scores else "" for name in ("f1", "end_to_end_f1")
        ]
        rows.append([task, *map(figure, given), *found, f"{len(crowded) / min(seconds[task]):.1f}"])
    header = ["accuracy", "QWK", "mixed: accuracy", "mixed: QWK", "extraction F1", "end-to-end F1"]
    print(markdown_table(rows, [arguments.split, *header, f"sentences/s ({len(crowded)} with 4+ aspects)"]))


if __name__ == "__main__":
    main()
