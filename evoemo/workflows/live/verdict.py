"""One phase of a study against its control."""

import time
from dataclasses import dataclass

import numpy as np

from evoemo.comparison.formats import Verdict
from evoemo.stats.intervals import Interval
from evoemo.stats.sequences import FEWEST, Differences, Units, confidence_sequence
from evoemo.workflows.live.database import Database

DAY = 86_400  # seconds


@dataclass(frozen=True)
class ArmCount:
    conversations: int
    reported: int  # by the deadline
    awaited: int
    expired: int  # with no reward by the deadline
    late: int  # of those, with one after it
    reward: float | None  # the mean of the reported


@dataclass(frozen=True)
class Standing:
    arms: dict[str, ArmCount]
    units: int  # groups, and conversations that have none
    unit: str  # what those are called
    is_flat: bool  # whether all of many rewards are equal
    unreported: float  # the reward that stands for a missing one
    path: Differences | None  # None until there is an interval

    @property
    def counted(self) -> int:
        """The units behind `difference`: the earliest."""
        return self.path.telling + 1 if self.path else 0

    @property
    def difference(self) -> Interval:
        return self.path.at(self.counted - 1) if self.path else Interval(None)

    @property
    def verdict(self) -> Verdict:
        found = self.difference
        return "better" if (found.low or 0) > 0 else "worse" if (found.high or 0) < 0 else "unclear"

    def summary(self) -> dict[str, object]:
        found = self.difference
        return {"difference": found.value, "low": found.low, "high": found.high, "verdict": self.verdict}


def standing_of(database: Database, phase: int, *, latest: int = -1, alpha: float = 0.05) -> Standing:
    """`latest` limits it to that many conversations."""
    settings, now = database.settings(), time.time()
    rows = database.rows(
        'SELECT "group", policy IS NULL, control_chance, listed_price, reward, coalesce(reported, ?) - began '
        "FROM conversations WHERE phase = ? ORDER BY number DESC LIMIT ?",
        *(now, phase, latest),
    )[::-1]
    control, chance, price, reward, waited = np.array([row[1:] for row in rows], float).reshape(-1, 5).T
    control, expired = control > 0, waited > settings.deadline_days * DAY
    reported = ~np.isnan(reward) & ~expired
    awaited, seen = ~reported & ~expired, np.append(reward[reported], settings.no_deal)
    low = np.where(reported, reward, seen.min())

    def count(arm: np.ndarray) -> ArmCount:
        kinds = {"reported": reported, "awaited": awaited, "expired": expired, "late": expired & ~np.isnan(reward)}
        mean = float(own.mean()) if len(own := reward[arm & reported]) else None
        return ArmCount(int(arm.sum()), **{name: int((arm & kind).sum()) for name, kind in kinds.items()}, reward=mean)

    drawn, numbers = np.flatnonzero((chance > 0) & (chance < 1)), dict[object, int]()
    unit = np.array([numbers.setdefault(rows[row][0] or row, len(numbers)) for row in drawn.tolist()], int)
    first, sizes = drawn[np.unique(unit, return_index=True)[1]], np.bincount(unit)
    ends = (np.bincount(unit, end[drawn]) / sizes for end in (low, np.where(awaited, seen.max(), low)))
    path = None
    if (reported & control)[drawn].any():  # an agent that forgets to report its control must not win by that
        path = confidence_sequence(Units(control[first], chance[first], next(ends), next(ends), price[first]), alpha)
    return Standing(
        {"study": count(~control), "control": count(control)},
        len(first),
        "group" if any(row[0] for row in rows) else "conversation",
        bool(reported.sum() >= 2 * FEWEST and np.ptp(low[~awaited]) == 0 and not awaited.any()),
        float(seen.min()),
        path if path and np.isfinite(path.low[-1]) else None,
    )
