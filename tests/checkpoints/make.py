"""Writes the tiny checkpoints that are missing, with their results. Add one for whatever a new format version adds.

Folders of released formats are never changed: every later kanjo must load them and give the same results.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from helpers import SHOES, build
from tiny import make_backbone

import kanjo
from kanjo.export.conversion import to_export

HERE = Path(__file__).parent
ANSWERS = {"kind": "answers", "traits": [], "scale": [1, 7]}
MODELS = {
    "v1/sentence": ("bert-japanese", "sentence", {"fusion": "hybrid", "personality": ANSWERS}),
    "v1/sentence-bow": ("bow", "sentence", {"head": "softmax"}),
    "v1/aspect": ("xlm-r", "aspect", {}),
    "v1/aspect-decoder": ("llama", "aspect", {}),
    "v1/multitask": ("modernbert", "multitask", {"fusion": "history"}),
    "v2/sentence-ngrams": ("bert-japanese", "sentence", {"fusion": "history", "ngram_buckets": 256}),
}
HISTORY = [{"text": "雨の朝", "writer": {"joy": 3}, "reader": {"joy": 0}}]
POSTS = [
    {"text": SHOES, "aspects": [{"term": "靴"}], "history": HISTORY, "personality": [2, 6] * 30},
    {"text": " ｶﾞｰﾝ…\r\n" + "電車が遅い。" * 14 + "猫😀", "aspects": [{"term": "猫"}]},
]


def save(analyze, folder, posts):
    analyze.save_pretrained(folder)
    for code in folder.glob("*.py"):
        code.unlink()
    expected = json.dumps({"posts": posts, "results": analyze(posts)}, ensure_ascii=False)
    (folder / "expected.json").write_text(expected + "\n", encoding="utf-8")


for name, (family, task, settings) in MODELS.items():
    folder = HERE / name
    if folder.exists():
        continue
    with tempfile.TemporaryDirectory() as temporary:
        size = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
        backbone = family if family == "bow" else make_backbone(family, temporary, **size)
        model, processor, analyze = build(backbone, task, scales={"joy": [0, 3], "polarity": [-2, 2]}, **settings)
    posts = POSTS + [{"text": SHOES}] * (task == "multitask")
    for key, weights in model.state_dict().items():
        if not key.startswith("backbone."):
            weights.normal_(std=0.5)
    if family == "bow":
        # A table of the real size would take 16 MB.
        model.config.backbone_config.hidden_size = 1
        analyze.model = type(model)(model.config).eval()
        analyze.model.get_input_embeddings().weight.data.normal_(std=50)
    else:
        model.config.cut_points = {f"{group}.joy": [0.5, 1.0, 2.0] for group in model.config.targets}
        model.config.frequencies = {f"{group}.joy": [0.4, 0.3, 0.2, 0.1] for group in model.config.targets}
    save(analyze, folder, posts)

if not (folder := HERE / "v2/export").exists():
    analyze = kanjo.pipeline(HERE / "v1/aspect")
    analyze.model = to_export(analyze)
    save(analyze, folder, POSTS)
