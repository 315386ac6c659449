"""Tests of a difference, and their correction for making several."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev, variance
from typing import Literal

ALPHA = 0.05
POWER = 0.8
Correction = Literal["holm", "bonferroni"]


def paired_p(differences: Sequence[float]) -> float:
    """The two-sided p of a paired t-test."""
    from scipy.special import stdtr  # scipy.stats takes a second longer to import

    if len(differences) < 2 or not any(abs(difference) > 1e-12 for difference in differences):
        return 1.0
    if (spread := stdev(differences)) < 1e-12:
        return 2.0 ** (1 - len(differences))  # t is undefined, but the sign test still holds
    t = fmean(differences) / spread * math.sqrt(len(differences))
    return 2 * float(stdtr(len(differences) - 1, -abs(t)))


def unpaired_p(one: Sequence[float], other: Sequence[float]) -> float:
    """The two-sided p of Welch's t-test."""
    from scipy.special import stdtr

    if min(len(one), len(other)) < 2:
        return 1.0
    errors = [variance(side) / len(side) for side in (one, other)]
    if sum(errors) < 1e-24:  # t is undefined, but a test by permutation still holds
        return 1.0 if one[0] == other[0] else min(1.0, 2 / math.comb(len(one) + len(other), len(one)))
    freedom = sum(errors) ** 2 / (errors[0] ** 2 / (len(one) - 1) + errors[1] ** 2 / (len(other) - 1))
    return 2 * float(stdtr(freedom, -abs(fmean(one) - fmean(other)) / math.sqrt(sum(errors))))


def adjust_p(p_values: Sequence[float], correction: Correction) -> list[float]:
    count = len(p_values)
    if correction == "bonferroni":
        return [min(1.0, p * count) for p in p_values]
    result, highest = [1.0] * count, 0.0
    for rank, index in enumerate(sorted(range(count), key=p_values.__getitem__)):
        result[index] = highest = max(highest, min(1.0, p_values[index] * (count - rank)))
    return result


def critical_z(alpha: float) -> float:
    """For a two-sided test."""
    return NormalDist().inv_cdf(1 - alpha / 2)


def critical_t(alpha: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - alpha / 2))


def pairs_needed(differences: Sequence[float], comparisons: int, alpha: float = ALPHA) -> int | None:
    """About how many pairs would show a difference of this size four times in five. None if there is none."""
    if len(differences) < 2 or abs(mean := fmean(differences)) < max(1e-9, 1e-7 * (spread := stdev(differences))):
        return None
    z = critical_z(alpha / comparisons)
    needed = ((z + NormalDist().inv_cdf(POWER)) * spread / mean) ** 2 + z**2 / 2
    needed = max(needed, len(differences) + 1)
    step: int = 10 ** max(0, int(math.log10(needed)) - 1)
    return math.ceil(needed / step) * step


def detectable_difference(differences: Sequence[float], alpha: float) -> float | None:
    """The smallest true difference that this many pairs show four times in five. None if they don't vary."""
    if len(differences) < 2 or (spread := stdev(differences)) < 1e-12:
        return None
    margin = critical_t(alpha, len(differences) - 1) + NormalDist().inv_cdf(POWER)
    return margin * spread / math.sqrt(len(differences))


def unseen_rate(trials: int, alpha: float = ALPHA) -> float:
    """The highest rate that is still plausible for something that never happened in this many trials."""
    return 1 - float(alpha ** (1 / max(trials, 1)))
