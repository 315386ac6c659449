"""95% intervals that treat the listing, not the negotiation, as the independent unit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from evoemo.stats.significance import critical_t, critical_z, unseen_rate

CONFIDENCE = 0.95
Scale = tuple[float, float]  # the least and the most that a quantity usually can be
UNBOUNDED = (-math.inf, math.inf)
SHARE = (0.0, 1.0)
NOISE = 1e-12  # of arithmetic


@dataclass(frozen=True)
class Interval:
    value: float | None  # None without data
    low: float | None = None  # None with fewer than two clusters
    high: float | None = None


def mean_interval(
    clusters: Iterable[Sequence[float]],
    scale: Scale = UNBOUNDED,
    *,
    skewed: bool = False,
    among: int = 1,
) -> Interval:
    """The mean of all values, with a cluster-robust t interval. With one value each, it is the plain t interval.

    `skewed` widens it for values such as rewards, of which a few failed deals lie far from the rest. `among` widens it
    so that this many intervals hold together (Bonferroni). If the clusters' means don't differ, its ends are equal.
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
    if error < NOISE * max(abs(mean), 1):
        return Interval(mean, mean, mean)
    alpha = (1 - CONFIDENCE) / among
    below, above = _margins(residuals, alpha) if skewed else [critical_t(alpha, groups - 1)] * 2
    return within(Interval(mean, mean - below * error, mean + above * error), _holding(scale, [*chain(*filled)]))


def bounded_mean(clusters: Iterable[Sequence[float]], scale: Scale, *, skewed: bool = False) -> Interval:
    """As `mean_interval`, but equal values don't give it equal ends."""
    filled = [cluster for cluster in clusters if len(cluster)]
    return fit_to_scale(mean_interval(filled, skewed=skewed), _holding(scale, [*chain(*filled)]), len(filled))


def _holding(scale: Scale, values: Sequence[float]) -> Scale:
    """An end that some value has passed, as with a deal beyond a side's limit, is no bound."""
    low, high = scale
    return (
        low if min(values, default=low) >= low - NOISE else -math.inf,
        high if max(values, default=high) <= high + NOISE else math.inf,
    )


def within(one: Interval, scale: Scale) -> Interval:
    if one.value is None or one.low is None or one.high is None:
        return one
    low, high = _holding(scale, [one.value])
    return Interval(one.value, min(max(one.low, low), one.value), max(min(one.high, high), one.value))


def fit_to_scale(one: Interval, scale: Scale, count: int) -> Interval:
    """Where all `count` values were equal, a share that so few could have missed may lie at either end of the scale."""
    if one.value is None or one.low is None or one.high is None or one.high - one.low > NOISE:
        return within(one, scale)
    (low, high), missed = _holding(scale, [one.value]), unseen_rate(count, (1 - CONFIDENCE) / 2)
    if math.isinf(high - low):
        return one
    return Interval(one.value, one.value - missed * (one.value - low), one.value + missed * (high - one.value))


def gap_scale(scale: Scale) -> Scale:
    """That of the difference between two values."""
    return scale[0] - scale[1], scale[1] - scale[0]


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
    return _wilson(sum(map(sum, filled)) / sum(map(len, filled)), len(filled))


def pooled_rate(rates: Sequence[float], trials: int) -> Interval:
    """The mean of several rates, from this many trials in all.

    The more they differ, and the fewer they are, the fewer trials they count as (Korn and Graubard, 1998).
    """
    rate = math.fsum(rates) / len(rates)
    if len(rates) < 2 or (variance := float(np.var(rates, ddof=1)) / len(rates)) < NOISE:
        return _wilson(rate, trials)
    alpha = 1 - CONFIDENCE
    effective = rate * (1 - rate) / variance * (critical_z(alpha) / critical_t(alpha, len(rates) - 1)) ** 2
    return _wilson(rate, min(effective, trials))


def _wilson(rate: float, trials: float) -> Interval:
    pull = critical_z(1 - CONFIDENCE) ** 2 / trials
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
    return fit_to_scale(Interval(area, area - margin, area + margin), SHARE, min(len(higher), len(lower)))
