"""The `best` recipe on WRIME: accuracy with no history, with 15%, and against the length of the history."""

import numpy as np
import torch
from common import benchmark_parser, mean_and_spread, trained
from matplotlib.figure import Figure

import kanjo
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.splits import HISTORY_SHARE, by_writer
from kanjo.datasets_scripts.writers import Writers
from kanjo.evaluation.ratings import Predictions, to_ratings
from kanjo.evaluation.run import evaluate, with_writers
from kanjo.evaluation.scores import score_predictions
from kanjo.evaluation.tables import markdown_table
from kanjo.modeling.heads import choose_levels
from kanjo.modeling.history import chronological
from kanjo.modeling.history_batch import history_shift

LENGTHS = (0, 5, 10, 20, 50)
FILES = {"emotions.tsv": ("pooled", "macro"), "polarity.tsv": ("polarity",)}


def what_if(config, records, results, used, skipped, labelled=True):
    """Writer scores with each writer's first `used(n)` posts as history and the first `skipped(n)` unscored.

    It starts from the results with no history, so that every setting costs one pass of the model in all.
    Unlabelled, the history's predicted levels stand in for the writer's, against the population's.
    """
    heads = [head for head in config.post_heads if head.group == "writer" and head.target in records[0]["writer"]]
    population = torch.tensor([config.frequencies[head.name] for head in heads])
    probabilities = torch.tensor(
        [[result["writer"][head.target]["probabilities"] for head in heads] for result in results]
    )
    truth = torch.tensor([[record["writer"][head.target] for head in heads] for record in records])
    observed = torch.nn.functional.one_hot(truth - heads[0].low, heads[0].size)
    rows = {head: [] for head in heads}
    for posts in by_writer({**record, "index": index} for index, record in enumerate(records)).values():
        order = [posts[row]["index"] for _, row in chronological(posts)]
        history, scored = order[: used(len(order))], order[skipped(len(order)) :]
        predicted = probabilities[history].sum(0)
        counts = (observed[history].sum(0), predicted) if labelled else (predicted, len(history) * population)
        levels = choose_levels(
            probabilities[scored].log() + history_shift(*counts, population), heads, config.cut_points
        )
        for column, head in enumerate(heads):
            rows[head] += zip(scored, truth[scored, column].tolist(), *[levels[:, column].tolist()] * 2, strict=True)
    return score_predictions(Predictions(records, {head: to_ratings(each) for head, each in rows.items()}), 0)["writer"]


def measure(analyze, records):
    def share(posts):
        return round(HISTORY_SHARE * posts)

    results = analyze([record["text"] for record in records])
    settings = (analyze.model.config, records, results)
    plain = evaluate(analyze, records)
    return {
        "writer, every post": plain["writer"],
        "reader, every post": plain["reader"],
        "writer, later 85%, no history": what_if(*settings, lambda _: 0, share),
        "writer, later 85%, labelled history": evaluate(
            analyze, with_writers(analyze.processor, records, Writers(), HISTORY_SHARE)
        )["writer"],
        "writer, later 85%, unlabelled history": what_if(*settings, share, share, labelled=False),
        **{
            f"writer, after 50 posts, {n} as history": what_if(*settings, lambda _, n=n: n, lambda _: 50)
            for n in LENGTHS
        },
    }


def plot(figures, path):
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name in ("pooled", "macro", "polarity"):
        runs = np.array([figures[f"writer, after 50 posts, {n} as history"][name] for n in LENGTHS])
        gains = runs - runs[0]
        axes.plot(LENGTHS, gains.mean(1), marker="o", label=name)
        axes.fill_between(LENGTHS, gains.min(1), gains.max(1), alpha=0.15)
    axes.set(xlabel="self-labelled posts in the history", ylabel="gain in writer QWK", xticks=LENGTHS)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main():
    parser = benchmark_parser(__doc__, "a folder with emotions.tsv and polarity.tsv")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    figures = {}
    for seed in range(arguments.seeds):
        # `history` acts only at prediction time: these are the weights that `--fusion none` gives.
        options = ["--data", *(arguments.data / name for name in FILES), "--backbone", arguments.backbone]
        analyze = kanjo.pipeline(
            trained(arguments.output_dir / f"wrime-{seed}", *options, "--fusion", "history", "--seed", seed)
        )
        for file, names in FILES.items():
            for row, scores in measure(analyze, load_corpus([arguments.data / file]).split(arguments.split)).items():
                for name in names:
                    figures.setdefault(row, {}).setdefault(name, []).append(scores[name]["qwk"])
    rows = [[row, *map(mean_and_spread, columns.values())] for row, columns in figures.items()]
    print(markdown_table(rows, [f"QWK on {arguments.split}", "pooled", "macro", "polarity"]))
    plot(figures, arguments.output_dir / f"history-{arguments.split}.png")


if __name__ == "__main__":
    main()
