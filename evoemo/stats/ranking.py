"""How well a score ranks one class above another."""

import math
from collections.abc import Sequence

import numpy as np

from evoemo.stats.intervals import CONFIDENCE, Interval
from evoemo.stats.significance import critical_z


def above_chance(auc: Interval) -> bool:
    return (auc.low or 0) > 0.5


def roc_auc(higher: Sequence[float], lower: Sequence[float]) -> Interval:
    """The chance that a score from `higher` is above one from `lower`, with DeLong's interval. Ties count half."""

    def placements(scores: Sequence[float], among: Sequence[float]) -> "np.typing.NDArray[np.float64]":
        ordered = np.sort(among)
        below = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
        return np.asarray(below / (2 * len(among)), dtype=float)

    ups, downs = placements(higher, lower), placements(lower, higher)
    area = float(ups.mean())
    margin = critical_z(1 - CONFIDENCE) * math.sqrt(ups.var(ddof=1) / len(ups) + downs.var(ddof=1) / len(downs))
    return Interval(area, max(area - margin, 0.0), min(area + margin, 1.0))
