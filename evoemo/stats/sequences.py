"""A confidence sequence for a randomised test: an interval that holds however often it is read.

Its boundary is the asymptotic one of Waudby-Smith et al. (arXiv 2103.06476). docs/methods/live.md has the method.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoemo.stats.intervals import Interval

Vector = NDArray[np.float64]
TIGHTEST_AT = 500  # units
FEWEST = 10  # units in each arm


class Units(NamedTuple):
    """In the order in which they began."""

    control: NDArray[np.bool_]
    chance: Vector  # of the control arm, whichever arm it got
    low: Vector  # the least that its outcome can turn out to be
    high: Vector  # and the most. The two are equal once it is known.
    covariate: Vector  # known beforehand, or NaN


class Differences(NamedTuple):
    """After each unit. The ends are infinite until both arms have enough."""

    value: Vector
    low: Vector
    high: Vector
    telling: int  # the unit to read it at: the last, unless the open outcomes of the latest cost more than they add

    def at(self, unit: int) -> Interval:
        value, low, high = (float(column[unit]) for column in (self.value, self.low, self.high))
        return Interval(value, low, high) if math.isfinite(low) else Interval(None)


def confidence_sequence(units: Units, alpha: float = 0.05) -> Differences:
    """For the mean so far of each unit's outcome when treated, less its outcome as a control."""
    doubt = units.high - units.low  # a group with some of its outcomes in is known in part
    known = (doubt == 0) | (doubt < units.high.max() - units.low.min())
    expected = _forecast(units.low + doubt / 2, units.covariate, known)
    counted = ~np.isnan(expected)
    weight = np.where(units.control, -1 / units.chance, 1 / (1 - units.chance)) * counted
    low, high = (np.nan_to_num(end - expected) for end in (units.low, units.high))
    count = counted.cumsum().clip(1)
    value, least, most = (
        (terms.cumsum() / count)
        for terms in (weight * low, np.minimum(weight * low, weight * high), np.maximum(weight * low, weight * high))
    )
    # The second is exact where the arms don't differ, also before a small arm has shown its rare outcomes.
    variance = np.maximum(((weight * low) ** 2).cumsum(), (low**2 / units.chance / (1 - units.chance)).cumsum()) / count
    spread = 1 + count * (math.log(1 - 2 * math.log(alpha)) - 2 * math.log(alpha)) / TIGHTEST_AT
    boundary = np.sqrt(spread / (spread - 1) / count * np.log(spread / alpha**2))
    margin = np.sqrt(variance) * boundary
    enough = np.minimum((units.control & counted).cumsum(), (~units.control & counted).cumsum()) >= FEWEST
    # All are judged under one variance, or a quiet beginning would hide whatever came after it.
    widths = np.where(enough, most - least + 2 * np.sqrt(variance[-1]) * boundary, np.inf)
    ends = np.where(enough, least - margin, -np.inf), np.where(enough, most + margin, np.inf)
    return Differences(value, *ends, len(widths) - 1 - int(widths[::-1].argmin()))


def _forecast(outcomes: Vector, covariate: Vector, known: NDArray[np.bool_]) -> Vector:
    """Of each outcome, by a line through the earlier ones alone. NaN where none of those is known."""

    def earlier_mean(values: Vector, among: NDArray[np.bool_]) -> Vector:
        with np.errstate(invalid="ignore"):
            return np.append(np.nan, np.where(among, values, 0).cumsum() / among.cumsum())[:-1]

    origin = outcomes[known.argmax()]  # or rounding would pass for a difference among equal outcomes
    y, x, both = outcomes - origin, covariate, known & ~np.isnan(covariate)
    mean_x, mean_y = earlier_mean(x, both), earlier_mean(y, both)
    covariance, variance = earlier_mean(x * y, both) - mean_x * mean_y, earlier_mean(x * x, both) - mean_x**2
    usable = (both.cumsum() - both >= FEWEST) & (variance > 1e-9 * mean_x**2)
    shift = np.nan_to_num(np.where(usable, covariance, 0) / np.where(usable, variance, 1) * (x - mean_x))
    seen = np.where(known, y, np.nan)
    lowest, highest = (np.append(np.nan, end.accumulate(seen))[:-1] for end in (np.fmin, np.fmax))
    return np.asarray(origin + np.clip(earlier_mean(y, known) + shift, lowest, highest))
