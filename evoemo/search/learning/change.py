"""Whether the other side's likes have changed, so that the earlier evidence would now mislead."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.features import HORIZON, Paths, Rows
from evoemo.search.learning.regression import centre
from evoemo.search.learning.turns import CONCEDE, Turns

CHANCE = 1e-4  # of a false alarm, at each split
STILL_HOLDS = 0.25  # the part of the earlier effects that keeps them, if the later evidence shows it
RIDGE = 3.0
LEAST_NOISE = 0.05  # of the variance. Without any, every small fault of the fit would be a change.


def cases_before_change(evidence: Evidence) -> int:
    """0 if nothing has changed. It looks at the emotions' effects on concessions, and on rewards."""
    from scipy.special import chdtri

    table, size, each = evidence.table, len(evidence.states), np.arange(len(evidence.table.case))
    turns = Turns.of(replace(table, case=each), evidence.features, 1, cued=False)
    turns = turns.only(np.flatnonzero(turns.offered > 0.5))
    moves = np.column_stack([turns.features, turns.situation, turns.moves[:, CONCEDE]])
    rewards = np.column_stack([table.totals / table.shown.sum(axis=1, keepdims=True), table.scores[:, 0]])
    views = ((moves, table.case[turns.case] * HORIZON + turns.turn, turns.case), (rewards, table.case, each))
    found = (
        split
        for rows, strata, owner in views
        if len(rows)
        for split in _splits(centre(rows, strata, np.ones(len(rows))), owner, table.case, size)
    )
    most, split = max(found, default=(0.0, 0))
    return split if most > chdtri(size - 1, CHANCE) else 0


def _splits(rows: Rows, owner: Paths, case: Paths, size: int) -> Iterator[tuple[float, int]]:
    """χ² at each split after which the earlier effects no longer hold. It is a score test, clustered by conversation.

    The first `size` columns are the emotions, and the last is the target. The others keep a new order of emotions, as
    a search comes to try, from passing for a change.
    """
    features, target, emotions = rows[:, :-1], rows[:, -1], rows[:, :size]
    fit = np.linalg.solve(features.T @ features + RIDGE * np.eye(features.shape[1]), features.T @ target)
    scores = np.column_stack([np.bincount(owner, x * (target - features @ fit), len(case)) for x in emotions.T])
    plain, cases = np.column_stack([emotions, target]), range(case.max() + 1)
    totals = np.cumsum([scores[case == one].sum(axis=0) for one in cases], axis=0)
    spreads = np.cumsum([(own := scores[case == one]).T @ own for one in cases], axis=0)
    sums = np.cumsum([(own := plain[case[owner] == one]).T @ own for one in cases], axis=0)
    spreads += LEAST_NOISE * (target @ target) / max(len(target), 1) * sums[:, :-1, :-1]
    whole = np.linalg.pinv(spreads[-1], 1e-6, hermitian=True)
    for split, (total, spread, before) in enumerate(zip(totals[:-1], spreads, sums, strict=False), 1):
        old, after = np.linalg.solve(before[:-1, :-1] + np.eye(size), before[:-1, -1]), sums[-1] - before
        if old @ after[:-1, -1] < STILL_HOLDS * old @ after[:-1, :-1] @ old:
            departure, doubt = total - spread @ whole @ totals[-1], spread - spread @ whole @ spread
            yield float(departure @ np.linalg.pinv(doubt, 1e-6, hermitian=True) @ departure), split
