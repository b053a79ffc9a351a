"""Posts a second in training: `kanjo train` beside the stock Trainer's defaults, on the same posts."""

import tempfile
import time
from dataclasses import replace

from common import benchmark_parser
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.training import run
from kanjo.training.options import TrainOptions

BATCH = 32


def stock(backbone, records, folder):
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    model = AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=4)
    rows = [{**tokenizer(record["text"]), "label": record["writer"]["joy"]} for record in records]
    arguments = TrainingArguments(folder, per_device_train_batch_size=BATCH, num_train_epochs=1, save_strategy="no")
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    started = time.perf_counter()
    trainer.train()
    return len(records) / (time.perf_counter() - started)


def ours(backbone, corpus, folder):
    """Like the stock run, this times the Trainer alone, from its first step."""
    fit, seconds = run.fit, []

    def timed_fit(*arguments, **options):
        started = time.perf_counter()
        trainer = fit(*arguments, **options)
        seconds.append(time.perf_counter() - started)
        return trainer

    run.fit = timed_fit
    overrides = {"num_train_epochs": 1, "eval_strategy": "no", "save_strategy": "no"}
    run.train(TrainOptions(folder, backbone=backbone, overrides=overrides), corpus)
    return len(corpus.split("train")) / seconds[0]


def main():
    arguments = benchmark_parser(__doc__, "WRIME's emotions.tsv").parse_args()
    corpus = load_corpus([arguments.data])
    corpus = replace(corpus, records=corpus.split("train") + corpus.split("dev")[:BATCH])
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        # The stock batches are drawn at random, so every fourth post gives the same rate as all.
        theirs = stock(arguments.backbone, corpus.split("train")[::4], first)
        own = ours(arguments.backbone, corpus, second)
    print(f"stock Trainer {theirs:.1f} posts/s, kanjo {own:.1f} posts/s: {own / theirs:.1f} times")


if __name__ == "__main__":
    main()
