"""From a torch backbone to an int8 ONNX graph."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from kanjo.modeling.errors import InputError
from kanjo.modeling.exported import import_runtime

from .outliers import OUTLIERS, with_outliers_apart
from .sample_posts import sample_posts

# The first with attention as one operator.
_OPSET = 23
# ONNX's own limit for a graph in one piece.
_MOST_BYTES = 2**31


class _OneRow(nn.Module):
    """What the graph does: one row with no padding, from its word vectors to its states."""

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, vectors: torch.Tensor, segments: torch.Tensor | None = None) -> torch.Tensor:
        inputs = {} if segments is None else {"token_type_ids": segments}
        states: torch.Tensor = self.backbone(inputs_embeds=vectors, **inputs).last_hidden_state
        return states


@contextmanager
def _quietly() -> Iterator[None]:
    """The converters advise their own developers, at length."""
    level, handlers = logging.root.manager.disable, list(logging.root.handlers)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
        logging.root.handlers = handlers


def _graph(model: Any, backbone: nn.Module) -> bytes:
    import_runtime()
    import onnxscript  # noqa: F401  torch imports it too late to name it as missing.
    from onnxruntime.quantization import quantize_dynamic

    config, length = model.config, min(9, model.config.window)
    example = [torch.zeros(1, length, model.get_input_embeddings().embedding_dim)]
    if config.aspect_encoding == "pair" and getattr(config.backbone_config, "type_vocab_size", 0) > 1:
        example.append(torch.zeros(1, length, dtype=torch.int64))
    tokens = torch.export.Dim("tokens", max=config.window)
    with tempfile.TemporaryDirectory() as folder, _quietly():
        try:
            program: Any = torch.onnx.export(
                _OneRow(backbone).eval(),
                tuple(example),
                dynamic_shapes=[{1: tokens}] * len(example),
                opset_version=_OPSET,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            kind = config.backbone_config.model_type
            raise InputError(f"a {kind} backbone cannot be converted to ONNX: {error.__cause__}"[:500]) from error
        graph = program.model_proto
        # The exporter's notes name files on this machine, and its shapes confuse the quantiser.
        for part in (graph, graph.graph, *graph.graph.node, *graph.graph.input, *graph.graph.output):
            part.ClearField("metadata_props")
        graph.graph.ClearField("value_info")
        narrow = {each.name for each in graph.graph.initializer if len(each.dims) == 2 and each.dims[0] == OUTLIERS}
        exact = [node.name for node in graph.graph.node if narrow.intersection(node.input)]
        # 7-bit weights: without VNNI, sums of 8-bit products overflow, and an export must work on any CPU.
        quantize_dynamic(
            graph, Path(folder, "int8.onnx"), ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=exact
        )
        return Path(folder, "int8.onnx").read_bytes()


def to_export(analyze: Any) -> Any:
    """The pipeline's model, heads and all, over an `ExportedBackbone`."""
    model = analyze.model
    if model.config.export:
        raise InputError("this is an export already")
    if model.config.aspect_encoding == "instruction":
        raise InputError("a decoder that answers instructions cannot be exported")
    vectors = model.get_input_embeddings().weight.detach()
    if 4 * (model.backbone.num_parameters() - vectors.numel()) > _MOST_BYTES:
        raise InputError("a backbone can be exported up to 500 million weights, not counting its word vectors")
    graph = _graph(model, with_outliers_apart(analyze, sample_posts("train")))
    scales = torch.linalg.vector_norm(vectors, torch.inf, dim=1, keepdim=True).clamp(min=1e-12) / 127
    config = copy.deepcopy(model.config)
    config.export = {"graph": len(graph), "word_vectors": list(vectors.shape)}
    export = type(model)(config)
    export.load_state_dict(
        {
            **{name: weights for name, weights in model.state_dict().items() if not name.startswith("backbone.")},
            "backbone.graph": torch.frombuffer(bytearray(graph), dtype=torch.uint8),
            "backbone.word_vectors": (vectors / scales).round_().to(torch.int8),
            "backbone.word_scales": scales,
        }
    )
    return export.eval()
