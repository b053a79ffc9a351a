"""The accuracy table on WRIME: `paper` beside `best` and the human readers. Finished runs and scores are kept."""

import json
from collections import defaultdict
from pathlib import Path

from common import WRIME_FILES, WRIME_HELP, benchmark_parser, mean_and_spread, trained
from history_length import LENGTHS, plot, with_history

import kanjo
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.splits import HISTORY_SHARE
from kanjo.datasets_scripts.writers import Writers
from kanjo.evaluation.ratings import predict_labelled
from kanjo.evaluation.run import with_writers
from kanjo.evaluation.scores import score_predictions
from kanjo.evaluation.tables import markdown_table

FIGURES = dict(zip(WRIME_FILES, [("pooled", "macro"), ("polarity",)], strict=True))
RUNS = {
    # `history` acts only at prediction time: these are the weights that `--fusion none` gives.
    "best": ["--fusion", "history"],
    "paper-writer": ["--recipe", "paper", "--views", "writer"],
    "paper-peb": ["--recipe", "paper", "--views", "writer", "--fusion", "peb"],
    "paper-reader": ["--recipe", "paper", "--views", "reader"],
}
WITH_HISTORY = "writer, later 85%, with 15% history"


def share(posts):
    return round(HISTORY_SHARE * posts)


def score(analyze, records):
    config = analyze.model.config
    is_peb = config.fusion == "peb"
    predictions = predict_labelled(analyze, with_writers(analyze.processor, records, Writers(), HISTORY_SHARE * is_peb))
    scores = score_predictions(predictions, 0)
    if is_peb:
        return {"rows": {WITH_HISTORY: scores["writer"]}}
    found = {"rows": {view: scores[view] for view in config.targets}, "people": scores.get("human_readers", {})}
    if config.fusion == "history":
        found["rows"]["writer, later 85%"] = with_history(config, predictions, lambda _: 0, share)
        found["rows"][WITH_HISTORY] = with_history(config, predictions, share, share)
        found["curve"] = [with_history(config, predictions, lambda _, n=n: n, lambda _: LENGTHS[-1]) for n in LENGTHS]
    return found


def scores_by_file(folder, data, split):
    saved = folder / f"scores-{split}.json"
    if not saved.exists():
        analyze = kanjo.pipeline(folder)
        saved.write_text(json.dumps({f: score(analyze, load_corpus([data / f]).split(split)) for f in WRIME_FILES}))
    return json.loads(saved.read_text())


def main():
    parser = benchmark_parser(__doc__, WRIME_HELP)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--paper_epochs", type=int, default=100, help="stop `paper` sooner than its patience would")
    arguments = parser.parse_args()
    table, people, curves = defaultdict(lambda: defaultdict(list)), defaultdict(dict), defaultdict(dict)
    for run in arguments.runs:
        options = [*RUNS[run], "--backbone", arguments.backbone, "--data", *(arguments.data / f for f in WRIME_FILES)]
        options += ["--num_train_epochs", arguments.paper_epochs] if run != "best" else []
        for seed in range(arguments.seeds):
            folder = arguments.output_dir / f"{Path(arguments.backbone).name}-{run}-{seed}"
            by_file = scores_by_file(trained(folder, *options, "--seed", seed), arguments.data, arguments.split)
            for file, name in ((file, name) for file, names in FIGURES.items() for name in names):
                for row, scores in by_file[file]["rows"].items():
                    table[row, run.partition("-")[0]][name].append(scores[name]["qwk"])
                    table[row, run.partition("-")[0]][f"ECE {name}"].append(scores[name]["ece"])
                for reader, scores in by_file[file].get("people", {}).items():
                    people["writer", f"human: {reader}"][name] = [scores[name]["qwk"]]
                if "curve" in by_file[file]:
                    curves[seed][name] = [scores[name]["qwk"] for scores in by_file[file]["curve"]]
    columns = ("pooled", "macro", "polarity", "ECE pooled", "ECE polarity")
    rows = [
        [*key, *(mean_and_spread(figures[name]) if name in figures else "" for name in columns)]
        for key, figures in sorted({**table, **people}.items())
    ]
    print(markdown_table(rows, [f"QWK on {arguments.split}", "by", *columns]))
    if curves:
        plot(list(curves.values()), arguments.output_dir / f"history-{Path(arguments.backbone).name}.png")


if __name__ == "__main__":
    main()
