"""A backbone in its fast CPU form: an int8 ONNX graph, run by ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers.modeling_outputs import BaseModelOutput

from .errors import InputError

# Rows are not padded, so a large batch costs nothing and keeps every core busy.
EXPORT_BATCH_TOKENS = 8192


def import_runtime() -> Any:
    """Left alone, ONNX Runtime reports to its maker."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError:
        raise InputError("an export needs `pip install onnxruntime`") from None
    onnxruntime.disable_telemetry_events()
    return onnxruntime


class ExportedBackbone(nn.Module):
    """The graph's bytes are a buffer, so that an export is saved, loaded and pushed like any other model.

    Each row is run alone. Activations are scaled to int8 by their own range, which in a batch would
    let a post's neighbours change its result. The word vectors stay outside, where unused ones are never read.
    """

    graph: torch.Tensor
    word_vectors: torch.Tensor
    word_scales: torch.Tensor

    def __init__(self, config: Any, sizes: dict[str, Any]) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("graph", torch.zeros(sizes["graph"], dtype=torch.uint8))
        self.register_buffer("word_vectors", torch.zeros(sizes["word_vectors"], dtype=torch.int8))
        self.register_buffer("word_scales", torch.zeros(sizes["word_vectors"][0], 1))

    @cached_property
    def _session(self) -> Any:
        runtime = import_runtime()
        options = runtime.SessionOptions()
        # A row a core beats all cores on one row.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        graph, providers = self.graph.cpu().numpy().tobytes(), ["CPUExecutionProvider"]
        # That fused kernel takes several times as long as the two that it replaces.
        return runtime.InferenceSession(graph, options, providers, disabled_optimizers=["SkipLayerNormFusion"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: torch.Tensor | None = None
    ) -> BaseModelOutput:
        session = self._session
        names = [each.name for each in session.get_inputs()]
        vectors = (self.word_vectors[input_ids] * self.word_scales[input_ids].float()).cpu().numpy()
        segments = (torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids).cpu().numpy()
        states: NDArray[np.float32] = np.zeros((*input_ids.shape, self.config.hidden_size), dtype=np.float32)

        def run(row: int, length: int) -> None:
            inputs = (each[row : row + 1, :length] for each in (vectors, segments))
            states[row, :length] = session.run(None, dict(zip(names, inputs, strict=False)))[0][0]

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(run, range(len(states)), attention_mask.sum(1).tolist()))
        return BaseModelOutput(last_hidden_state=torch.from_numpy(states).to(input_ids.device))
