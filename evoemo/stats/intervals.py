"""95% intervals that treat the listing, not the negotiation, as the independent unit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoemo.stats.significance import critical_z

CONFIDENCE = 0.95
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Interval:
    value: float | None  # None without data
    low: float | None = None  # None with fewer than two clusters
    high: float | None = None


def mean_interval(clusters: Iterable[Sequence[float]], scale: tuple[float, float] = UNBOUNDED) -> Interval:
    """The mean of all values, with a cluster-robust t interval. With one value each, it is the plain t interval."""
    from scipy.special import stdtrit

    filled = [cluster for cluster in clusters if len(cluster)]
    if not filled:
        return Interval(None)
    count, groups = sum(map(len, filled)), len(filled)
    mean = math.fsum(map(math.fsum, filled)) / count
    if groups < 2:
        return Interval(mean)
    squares = math.fsum((math.fsum(cluster) - mean * len(cluster)) ** 2 for cluster in filled)
    margin = float(stdtrit(groups - 1, (1 + CONFIDENCE) / 2)) * math.sqrt(squares * groups / (groups - 1)) / count
    return Interval(mean, max(mean - margin, scale[0]), min(mean + margin, scale[1]))


def rate_interval(clusters: Iterable[Sequence[float]]) -> Interval:
    """A share of successes, with Wilson's interval. Each cluster counts as one trial, which errs wide."""
    filled = [cluster for cluster in clusters if len(cluster)]
    if not filled:
        return Interval(None)
    rate = sum(map(sum, filled)) / sum(map(len, filled))
    pull = critical_z(1 - CONFIDENCE) ** 2 / len(filled)
    centre, margin = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return Interval(rate, max(min(low, rate), 0.0), min(max(high, rate), 1.0))


def above_chance(auc: Interval) -> bool:
    return (auc.low or 0) > 0.5


def roc_auc(higher: Sequence[float], lower: Sequence[float]) -> Interval:
    """The chance that a score from `higher` is above one from `lower`, with DeLong's interval. Ties count half."""

    def placements(scores: Sequence[float], among: Sequence[float]) -> NDArray[np.float64]:
        ordered = np.sort(among)
        below = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
        return np.asarray(below / (2 * len(among)), dtype=float)

    ups, downs = placements(higher, lower), placements(lower, higher)
    area = float(ups.mean())
    margin = critical_z(1 - CONFIDENCE) * math.sqrt(ups.var(ddof=1) / len(ups) + downs.var(ddof=1) / len(downs))
    return Interval(area, max(area - margin, 0.0), min(area + margin, 1.0))
