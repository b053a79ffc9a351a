import json
import socket
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import kanjo

ROOT = Path(__file__).parent.parent
SHOES = "新しい靴は最高だけど雨がつらい"
TASKS = {
    "sentence": kanjo.PersonalityFusionForEmotionIntensity,
    "aspect": kanjo.AspectEmotionForSequenceClassification,
    "multitask": kanjo.MultiTaskForEmotionIntensity,
}


def build(backbone, task="sentence", **settings):
    """An untrained model, its processor and their pipeline."""
    model = TASKS[task].from_backbone(backbone, **settings).eval()
    processor = kanjo.EmotionIntensityProcessor.from_backbone(backbone, model.config)
    return model, processor, kanjo.EmotionIntensityPipeline(model, processor=processor, device="cpu")


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def parse_jsonl(text):
    return [json.loads(line) for line in text.split("\n") if line]


def close(expected, tolerance=3e-4):
    """`expected`, with every float in it compared up to rounding."""
    if isinstance(expected, dict):
        return {key: close(value, tolerance) for key, value in expected.items()}
    if isinstance(expected, list):
        return [close(value, tolerance) for value in expected]
    return pytest.approx(expected, abs=tolerance) if isinstance(expected, float) else expected


def two_processes(*arguments):
    """The command for two CPU ranks. `--cpu` would start only one."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    return [sys.executable, *launch.split(), f"--main_process_port={port}", *map(str, arguments)]


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def same_weights(first, second):
    return all(torch.equal(each, weights(second)[name]) for name, each in weights(first).items())


def config(folder):
    return json.loads(Path(folder, "config.json").read_text(encoding="utf-8"))
