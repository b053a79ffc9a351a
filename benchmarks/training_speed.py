"""Posts a second in training, as the Trainer counts them: `kanjo train` beside the stock Trainer's defaults."""

import re
import subprocess
import sys
import tempfile

from common import benchmark_parser
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

from kanjo.datasets_scripts.corpus import load_corpus


def stock(backbone, files, folder):
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    model = AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=4)
    # Its batches are drawn at random, so every tenth post gives the rate of all. The labels do not affect it.
    records = load_corpus(files).split("train")[::10]
    rows = [{**tokenizer(record["text"]), "label": index % 4} for index, record in enumerate(records)]
    arguments = TrainingArguments(folder, per_device_train_batch_size=32, num_train_epochs=1, save_strategy="no")
    return (
        Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
        .train()
        .metrics["train_samples_per_second"]
    )


def ours(backbone, files, folder):
    command = [sys.executable, "-m", "kanjo", "train", "--data", *files, "--backbone", backbone, "--output_dir", folder]
    one_epoch = ["--num_train_epochs", "1", "--eval_strategy", "no", "--save_strategy", "no"]
    log = subprocess.run([*command, *one_epoch], capture_output=True, text=True, check=True).stderr
    return float(re.search(r"train_samples_per_second': '?([\d.]+)", log)[1])


def main():
    arguments = benchmark_parser(__doc__, "a folder with emotions.tsv and polarity.tsv").parse_args()
    files = [arguments.data / name for name in ("emotions.tsv", "polarity.tsv")]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        own, theirs = ours(arguments.backbone, files, first), stock(arguments.backbone, files, second)
    print(f"stock Trainer {theirs:.1f} posts/s, kanjo {own:.1f} posts/s: {own / theirs:.1f} times")


if __name__ == "__main__":
    main()
