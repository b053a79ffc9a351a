"""What a history of any length would give, worked out from one pass of the model with none."""

import numpy as np
import torch
from matplotlib.figure import Figure

from kanjo.datasets_scripts.splits import by_writer
from kanjo.evaluation.ratings import Predictions, Ratings
from kanjo.evaluation.scores import score_predictions
from kanjo.modeling.heads import choose_levels, expected_scores
from kanjo.modeling.history import chronological
from kanjo.modeling.history_batch import history_shift

LENGTHS = (0, 5, 10, 20, 50)


def with_history(config, predictions, used, skipped):
    """Writer scores with each writer's first `used(n)` posts as history and the first `skipped(n)` unscored."""
    records, ratings = predictions.records, {}
    writers = by_writer({**record, "index": index} for index, record in enumerate(records)).values()
    orders = [[posts[row]["index"] for _, row in chronological(posts)] for posts in writers]
    scored = np.array([index for order in orders for index in order[skipped(len(order)) :]])
    for head, plain in predictions.by_group()["writer"].items():
        if len(plain.truth) != len(records):
            raise ValueError(f"not every post has a label for {head.name}")
        probabilities = torch.from_numpy(plain.probabilities)
        observed = torch.eye(head.size)[plain.truth - head.low]
        logits = probabilities.log()
        for order in orders:
            history = order[: used(len(order))]
            counts = observed[history].sum(0), probabilities[history].sum(0)
            logits[order] += history_shift(*counts, torch.tensor(config.frequencies[head.name]))
        logits = logits[scored, None]
        estimates = (
            choose_levels(logits, [head], config.cut_points),
            expected_scores(logits, [head]),
            logits.softmax(-1),
        )
        ratings[head] = Ratings(scored, plain.truth[scored], *(each[:, 0].numpy() for each in estimates))
    return score_predictions(Predictions(records, ratings), 0)["writer"]


def plot(runs, path):
    """`runs` has, for each seed and figure, the QWK at each of `LENGTHS`."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name in runs[0]:
        kappas = np.array([run[name] for run in runs]).T
        gains = kappas - kappas[0]
        axes.plot(LENGTHS, gains.mean(1), marker="o", label=name)
        axes.fill_between(LENGTHS, gains.min(1), gains.max(1), alpha=0.15)
    axes.set(xlabel="self-labelled posts in the history", ylabel="gain in writer QWK", xticks=LENGTHS)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)
