"""A decoder with LoRA, instruction-tuned on chABSA's short sentences: as much as two cores can afford."""

from collections import Counter
from dataclasses import replace

from common import benchmark_parser

from kanjo.datasets_scripts.corpus import labels_in, load_corpus
from kanjo.training.options import TrainOptions
from kanjo.training.run import train

LONGEST = 50


def main():
    parser = benchmark_parser(__doc__, "a folder with train/, dev/ and test/")
    parser.set_defaults(backbone="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    corpus = load_corpus([arguments.data])
    corpus = replace(corpus, records=[record for record in corpus.records if len(record["text"]) <= LONGEST])
    options = TrainOptions(
        str(arguments.output_dir / "chabsa-decoder"),
        task="aspect",
        backbone=arguments.backbone,
        overwrite=True,
        overrides={"num_train_epochs": 2, "do_predict": True},
    )
    scores = train(options, corpus)["test"]["aspects"]["polarity"]
    counts = {
        split: Counter(labels["polarity"] for record in corpus.split(split) for labels in labels_in(record, "aspects"))
        for split in ("train", "test")
    }
    commonest = counts["test"][counts["train"].most_common(1)[0][0]] / scores["n"]
    print(
        f"{counts['train'].total()} training and {scores['n']} test aspects: QWK {scores['qwk']:.3f}, "
        f"accuracy {scores['accuracy']:.3f} (the commonest label: {commonest:.3f})"
    )


if __name__ == "__main__":
    main()
