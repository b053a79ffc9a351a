"""The personality paper's ways to join a post's vector h_t with what is known of its writer."""

from collections.abc import Callable

import torch
from torch import nn

from .questionnaire import TRAITS

PEB_WIDTH = 50
STREAM_FUSIONS = ("diff", "prod", "concat", "all", "hybrid")


class PersonalityStream(nn.Module):
    """Section 3.2: answers -> sigmoid layer -> five traits. The middle layer is h_p."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.traits = nn.Linear(width, len(TRAITS))

    def forward(self, profile: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(self.hidden(profile))


class Fusion(nn.Module):
    """Sections 3.3 and 4.1.3. `personality` is h_p, or the five traits for `pc` and `pa`."""

    def __init__(self, kind: str, width: int, biases: int) -> None:
        super().__init__()
        self.kind = kind
        if kind in ("pc", "pa"):
            self.embed_traits = nn.Linear(len(TRAITS), width)
        if kind == "pc":
            self.combine = nn.Linear(2 * width, width, bias=False)
        if kind == "pa":
            self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        if kind in ("peb", "hybrid"):
            self.embed_bias = nn.Linear(biases, PEB_WIDTH)
            self.reduce_text = nn.Linear(width, PEB_WIDTH)
            self.combine = nn.Linear(2 * PEB_WIDTH, width, bias=False)
        self.width = width * {"concat": 2, "all": 4, "hybrid": 5}.get(kind, 1)

    def forward(
        self,
        h_t: torch.Tensor,
        personality: torch.Tensor,
        bias: torch.Tensor,
        states: torch.Tensor,
        present: torch.Tensor,
    ) -> torch.Tensor:
        h_p = personality
        formulas: dict[str, Callable[[], torch.Tensor]] = {
            "diff": lambda: torch.abs(h_t - h_p),
            "prod": lambda: h_t * h_p,
            "concat": lambda: torch.cat([h_t, h_p], -1),
            "pc": lambda: self.combine(torch.cat([self.embed_traits(personality), h_t], -1)),
            "pa": lambda: self._attend(self.embed_traits(personality), states, present),
            "peb": lambda: self.combine(torch.cat([self.embed_bias(bias), self.reduce_text(h_t)], -1)),
        }
        parts = {"all": ("diff", "prod", "concat"), "hybrid": ("diff", "prod", "concat", "peb")}
        return torch.cat([formulas[part]() for part in parts.get(self.kind, (self.kind,))], -1)

    def _attend(self, u: torch.Tensor, v: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """attention(W^Q u, W^K v, W^V v) over every token: over the paper's one key, u would cancel out."""
        query = self.query(u)[:, None]
        return nn.functional.scaled_dot_product_attention(query, self.key(v), self.value(v), present[:, None])[:, 0]
