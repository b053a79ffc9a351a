"""Posts a second in prediction and in training, kanjo beside its peers, in one run."""

import random
import sys
import tempfile
import time
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest import mock

import peers
import torch
from common import WRIME_FILES, WRIME_HELP, benchmark_parser, measured, rate

import kanjo
from kanjo.cli.main import main as command
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.json_rows import json_line
from kanjo.evaluation.tables import markdown_table
from kanjo.training import fitting, run
from kanjo.training.options import TrainOptions

EPOCHS = 3


def kanjo_training(backbone, corpus, posts, folder, epochs, frozen_layers):
    """The frozen layers' pass counts. Loading, the rating of dev and saving do not, since the peers do none."""
    fit, seconds = run.fit, []

    def timed_fit(*arguments, **options):
        started = time.perf_counter()
        fitted = fit(*arguments, **options)
        seconds.append(time.perf_counter() - started)
        return fitted

    overrides = {"num_train_epochs": epochs, "eval_strategy": "no", "save_strategy": "no"}
    with mock.patch.object(run, "fit", timed_fit), mock.patch.object(fitting, "PROBE_POSTS", 2):
        options = TrainOptions(
            str(folder), backbone=backbone, frozen_layers=frozen_layers, overwrite=True, overrides=overrides
        )
        run.train(options, replace(corpus, records=[*posts, *corpus.split("dev")[:2]]), may_collapse=True)
    return epochs * len(posts) / seconds[0]


def through_command(model, texts, folder):
    """The time for one post, which is start-up, is taken off. That varies by a second, so each is the best of three."""
    seconds = []
    for posts in (texts[:1], texts):
        (folder / "posts.jsonl").write_bytes(b"".join(map(json_line, posts)))
        seconds.append(min(measured("-m", "kanjo", "predict", model, folder / "posts.jsonl").seconds for _ in range(3)))
    return (len(texts) - 1) / (seconds[1] - seconds[0])


def matrix_limit(model, texts):
    """The rate at which the backbone's linear layers alone could read the texts."""
    analyze = kanjo.pipeline(model, device="cpu")
    tokens = sum(len(row) for example in analyze.processor.encode(texts) for row in example.rows) / len(texts)
    dtype = torch.bfloat16 if peers.BF16 else torch.float32
    layers = [each.to(dtype) for each in analyze.model.backbone.modules() if isinstance(each, torch.nn.Linear)]
    inputs = {layer.in_features: torch.randn(1024, layer.in_features, dtype=dtype) for layer in layers}
    with torch.no_grad():
        return (
            rate(lambda rounds: [layer(inputs[layer.in_features]).shape for _ in rounds for layer in layers], range(2))
            * 1024
            / tokens
        )


def time_prediction(backbone, model, texts, folder):
    if command(["export", str(model), str(export := folder / "export")]):
        sys.exit("the export failed")
    return {
        "stock pipeline": peers.stock_pipeline(backbone, texts[: len(texts) // 4], tuned=False),
        "ONNX Runtime, dynamic int8, sorted (the peer)": peers.onnx_runtime(backbone, texts, folder),
        "kanjo export, pipeline": rate(kanjo.pipeline(export), texts),
        "kanjo export, command": through_command(export, texts, folder),
        "stock pipeline, sorted": peers.stock_pipeline(backbone, texts, tuned=True),
        "kanjo, pipeline": rate(kanjo.pipeline(model), texts),
        "kanjo, command": through_command(model, texts, folder),
        "limit from a CPU's matrix products alone": matrix_limit(model, texts),
    }


def main():
    parser = benchmark_parser(__doc__, WRIME_HELP)
    parser.add_argument(
        "--posts", type=int, default=1024, help="to predict (0: none); the stock pipeline gets a quarter"
    )
    parser.add_argument("--training_posts", type=int, default=640, help="the stock Trainer gets a quarter")
    arguments = parser.parse_args()
    backbone, corpus = arguments.backbone, load_corpus([arguments.data / name for name in WRIME_FILES])
    records = random.Random(0).sample(corpus.split("train"), max(arguments.posts, arguments.training_posts))
    texts = [record["text"] for record in records]
    taught = texts[: arguments.training_posts]
    with tempfile.TemporaryDirectory() as temporary, redirect_stdout(sys.stderr):
        model = (folder := Path(temporary)) / "model"
        tables = {
            "train": {
                "stock Trainer": peers.stock_trainer(backbone, taught[: len(taught) // 4], folder, tuned=False),
                "tuned Trainer (the peer)": peers.stock_trainer(backbone, taught, folder, tuned=True),
                "kanjo, every layer": kanjo_training(backbone, corpus, records[: len(taught)], model, 1, 0),
                "kanjo": kanjo_training(backbone, corpus, records[: len(taught)], model, EPOCHS, None),
            }
        }
        if arguments.posts:
            tables["predict"] = time_prediction(backbone, model, texts[: arguments.posts], folder)
    print(f"{backbone}, {torch.get_num_threads()} threads, {'bf16' if peers.BF16 else 'fp32'}\n")
    for title, rates in tables.items():
        stock, peer, *_ = rates.values()
        rows = [[name, f"{each:.1f}", f"{each / stock:.1f}", f"{each / peer:.2f}"] for name, each in rates.items()]
        print(markdown_table(rows, [title, "posts a second", "times the stock", "times the peer"]), end="\n\n")


if __name__ == "__main__":
    main()
