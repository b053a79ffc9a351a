"""What a user would write without kanjo, from the stock defaults to an expert's tuning. Each gives posts a second."""

import time
from pathlib import Path

import torch
from common import rate
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, pipeline

from kanjo.modeling.exported import import_runtime
from kanjo.modeling.precision import has_fast_bf16

BATCH = 32
ON_CPU = not torch.cuda.is_available()
# An expert would not ask for bf16 where it is emulated.
BF16 = has_fast_bf16("cpu" if ON_CPU else "cuda")


def classifier(backbone, **options):
    model = AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=4, **options)
    return model, AutoTokenizer.from_pretrained(backbone)


def stock_pipeline(backbone, texts, tuned):
    model, tokenizer = classifier(backbone, dtype=torch.bfloat16 if tuned and BF16 else torch.float32)
    classify = pipeline("text-classification", model, tokenizer=tokenizer, batch_size=BATCH)

    def predict(texts):
        return classify(sorted(texts, key=lambda text: len(tokenizer.tokenize(text))) if tuned else texts, top_k=None)

    return rate(predict, texts)


def onnx_runtime(backbone, texts, folder):
    runtime = import_runtime()
    from onnxruntime.quantization import quantize_dynamic

    model, tokenizer = classifier(backbone, attn_implementation="eager")
    names, plain, int8 = ["input_ids", "attention_mask"], Path(folder, "plain.onnx"), Path(folder, "int8.onnx")
    example = tokenizer(texts[:2], padding=True, return_tensors="pt")
    axes = {name: {0: "posts", 1: "tokens"} for name in names}
    torch.onnx.export(
        model, tuple(example[n] for n in names), plain, input_names=names, dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(plain, int8)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = runtime.InferenceSession(int8, options)

    def predict(texts):
        rows = sorted(tokenizer(texts)["input_ids"], key=len)
        batches = (
            tokenizer.pad({"input_ids": rows[at : at + BATCH]}, return_tensors="np")
            for at in range(0, len(rows), BATCH)
        )
        return [session.run(None, dict(batch))[0].argmax(-1).tolist() for batch in batches]

    return rate(predict, texts)


def stock_trainer(backbone, texts, folder, tuned):
    """One epoch. Tuned: bf16 where it is fast, batches grouped by length, and the word embeddings frozen."""
    model, tokenizer = classifier(backbone)
    model.get_input_embeddings().requires_grad_(not tuned)
    # The labels do not affect the rate.
    rows = [{**tokenizer(text), "label": index % 4} for index, text in enumerate(texts)]
    if tuned:
        # The Trainer's own grouping barely sorts a few hundred posts. This is what it comes to on a whole corpus.
        rows.sort(key=lambda row: len(row["input_ids"]))
    tuning = {"bf16": BF16, "train_sampling_strategy": "sequential"} if tuned else {}
    arguments = TrainingArguments(
        folder, per_device_train_batch_size=BATCH, num_train_epochs=1, save_strategy="no", use_cpu=ON_CPU, **tuning
    )
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    started = time.perf_counter()
    trainer.train()
    return len(rows) / (time.perf_counter() - started)
