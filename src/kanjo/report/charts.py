"""The geometry and colours of the report's pictures. The templates draw them as SVG."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from .summary import Means

# Clockwise from the top, as on Plutchik's wheel.
WHEEL = {
    "joy": ("喜び", "#d9a400"),
    "trust": ("信頼", "#6aa832"),
    "fear": ("恐れ", "#14866d"),
    "surprise": ("驚き", "#1f9bcf"),
    "sadness": ("悲しみ", "#3d5fc4"),
    "disgust": ("嫌悪", "#8e55b8"),
    "anger": ("怒り", "#d63c3c"),
    "anticipation": ("期待", "#e87d1e"),
}
_OTHER_COLOUR = "#55667a"
WHEEL_RADIUS = 120


def colour(target: str) -> str:
    return WHEEL[target][1] if target in WHEEL else _OTHER_COLOUR


def japanese(target: str) -> str:
    return WHEEL[target][0] if target in WHEEL else "極性" * (target == "polarity")


def share_from(counts: Mapping[int, float], level: int) -> float:
    return sum(count for each, count in counts.items() if each >= level) / sum(counts.values())


def petals(levels: Mapping[str, Mapping[int, float]], full: float, by_area: bool = False) -> list[dict[str, Any]]:
    """For each emotion, nested petals whose lengths (or areas) are the shares at level 1, 2 and 3 or more."""
    drawn = []
    for index, target in enumerate(WHEEL):
        if target in levels:
            shares = [share_from(levels[target], level) for level in (1, 2, 3)]
            lengths = [WHEEL_RADIUS * (share / full) ** (0.5 if by_area else 1) for share in shares if share]
            angle = math.radians(45 * index)
            drawn.append(
                {
                    "target": target,
                    "degrees": 45 * index,
                    "share": shares[0],
                    "paths": [
                        f"M0 0Q{r * 0.3:.1f} {-r * 0.7:.1f} 0 {-r:.1f}Q{-r * 0.3:.1f} {-r * 0.7:.1f} 0 0"
                        for r in lengths
                    ],
                    "x": round((WHEEL_RADIUS + 46) * math.sin(angle), 1),
                    "y": round(-(WHEEL_RADIUS + 28) * math.cos(angle), 1),
                }
            )
    return drawn


def wheel_scale(views: Sequence[Mapping[str, Mapping[int, int]]]) -> float:
    """The share that the outer ring stands for: the next tenth above the largest."""
    shares = [share_from(levels[target], 1) for levels in views for target in WHEEL if target in levels]
    return max(math.ceil(10 * max(shares, default=0)), 1) / 10


def trend(periods: Mapping[datetime, Means], target: str) -> dict[str, Any]:
    """Points in a box of 200 by 70. The vertical axis always holds 0."""
    values = [means.of(target) for means in periods.values()]
    low, high = math.floor(2 * min(0, *values)) / 2, math.ceil(2 * max(0.5, *values)) / 2
    first, last = min(periods), max(periods)
    points = [
        (round(200 * (time - first) / (last - first), 1), round(70 * (high - value) / (high - low), 1), value)
        for time, value in zip(periods, values, strict=True)
    ]
    return {"points": points, "low": low, "high": high, "zero": round(70 * high / (high - low), 1)}


def shade(target: str, value: float, strongest: float) -> str:
    """A cell's background. Below 0, as polarity can be, it turns red."""
    opacity = round(150 * min(abs(value) / strongest, 1)) if strongest else 0
    return f"{WHEEL['anger'][1] if value < 0 else colour(target)}{opacity:02x}"
