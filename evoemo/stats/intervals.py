"""95% intervals that treat the listing, not the negotiation, as the independent unit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoemo.stats.significance import critical_t, critical_z

CONFIDENCE = 0.95
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Interval:
    value: float | None  # None without data
    low: float | None = None  # None with fewer than two clusters
    high: float | None = None


def mean_interval(
    clusters: Iterable[Sequence[float]],
    scale: tuple[float, float] = UNBOUNDED,
    *,
    skewed: bool = False,
    among: int = 1,
) -> Interval:
    """The mean of all values, with a cluster-robust t interval. With one value each, it is the plain t interval.

    `skewed` widens it for values such as rewards, of which a few failed deals lie far from the rest. `among` widens it
    so that this many intervals hold together (Bonferroni).
    """
    filled = [cluster for cluster in clusters if len(cluster)]
    if not filled:
        return Interval(None)
    count, groups = sum(map(len, filled)), len(filled)
    mean = math.fsum(map(math.fsum, filled)) / count
    if groups < 2:
        return Interval(mean)
    residuals = np.array([math.fsum(cluster) - mean * len(cluster) for cluster in filled])
    error = math.sqrt(math.fsum(residuals**2) * groups / (groups - 1)) / count
    alpha = (1 - CONFIDENCE) / among
    below, above = _margins(residuals, alpha) if skewed and error else [critical_t(alpha, groups - 1)] * 2
    return Interval(mean, max(mean - below * error, scale[0]), min(mean + above * error, scale[1]))


def _margins(residuals: NDArray[np.float64], alpha: float) -> tuple[float, float]:
    """In standard errors, below and above. Neither is less than the plain t interval's.

    Heavy tails lower the degrees of freedom (Satterthwaite), and the long tail's side gets Johnson's (1978) term.
    """
    n, scaled = len(residuals), residuals / math.sqrt(np.mean(residuals**2))
    skew, kurtosis = float(np.mean(scaled**3)), float(np.mean(scaled**4))
    t = critical_t(alpha, min(n - 1, 2 * n / (kurtosis - (n - 3) / (n - 1))))
    shift = skew * (2 * t**2 + 1) / (6 * math.sqrt(n))
    return t + max(-shift, 0), t + max(shift, 0)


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
