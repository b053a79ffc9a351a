"""Where bf16 pays."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

# A narrower backbone spends its time outside matrix products, and would lose digits for nothing.
LEAST_WIDTH = 256


def has_fast_bf16(device_type: str) -> bool:
    """Where bf16 is emulated it is several times slower than fp32."""
    if device_type == "cpu":
        return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
    return device_type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def bf16_products(device: torch.device, width: int) -> AbstractContextManager[Any]:
    """Matrix products in bf16. Weights and the sums between layers stay fp32, and a caller's own autocast stands."""
    if width < LEAST_WIDTH or not has_fast_bf16(device.type) or torch.is_autocast_enabled(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16)


def keeping_cast_weights(device: torch.device) -> AbstractContextManager[Any]:
    """Autocast keeps its bf16 copies of the weights until the outermost block ends. This one changes nothing else."""
    return torch.autocast(device.type, enabled=torch.is_autocast_enabled(device.type))
