"""Whether the other side's likes have changed, so that the earlier evidence would now mislead."""

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.features import Paths, Rows
from evoemo.search.learning.regression import centre
from evoemo.search.learning.turns import CONCEDE, Turns

CHANCE = 1e-4  # of a false alarm, at each split
STILL_HOLDS = 0.25  # the least part of the earlier effects that the later evidence must show


def cases_before_change(evidence: Evidence) -> int:
    """0 if nothing has changed. Chow's test finds the split, in the emotions' effects on concessions and on rewards."""
    from scipy.stats import chi2

    table, size = evidence.table, len(evidence.states)
    turns, count = Turns.of(table, evidence.features, 1, cued=False), table.case.max() + 1
    turns = turns.only(np.flatnonzero(turns.offered > 0.5))
    shares = table.totals[:, :size] / table.shown.sum(axis=1, keepdims=True)
    views = (
        _sums(turns.features[:, :size], turns.moves[:, CONCEDE], turns.strata, turns.case, count),
        _sums(shares, table.scores[:, 0], table.case, table.case, count),
    )
    found = [(_disagreement(sums[split - 1], sums[-1]), split) for sums in views for split in range(1, count)]
    most, split = max(found, default=(0.0, 0))
    return split if most > chi2.isf(CHANCE, size - 1) else 0


def _sums(features: Rows, target: Matrix, strata: Paths, case: Paths, count: int) -> Matrix:
    """[case, column, column], of that case and the earlier ones. The target is last, in units of its spread."""
    rows = centre(np.column_stack([features, target]), strata, np.ones(len(target)))
    rows[:, -1] /= np.sqrt((rows[:, -1] ** 2).sum() / max(len(rows), 1)) or 1
    return np.cumsum([(own := rows[case == one]).T @ own for one in range(count)], axis=0)


def _disagreement(before: Matrix, whole: Matrix) -> float:
    """χ² of the difference between the earlier and the later effects, or 0 if the earlier ones still tell."""
    after = whole - before
    doubts = [np.linalg.inv(sums[:-1, :-1] + np.eye(len(sums) - 1)) for sums in (before, after)]
    old, new = (doubt @ sums[:-1, -1] for doubt, sums in zip(doubts, (before, after), strict=True))
    if old @ after[:-1, -1] > STILL_HOLDS * old @ after[:-1, :-1] @ old:
        return 0.0
    return float((old - new) @ np.linalg.solve(doubts[0] + doubts[1], old - new))
