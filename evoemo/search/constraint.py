"""`honesty.minimum` as a penalty that any search can learn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, pvariance

from evoemo.search.record import Record

MOST_DOUBLINGS = 4


def penalise(records: Sequence[Record], minimum: float | None, generation: int) -> list[Record]:
    """A negotiation below the minimum gets its case's worst reward, less a fine for its shortfall.

    The fine is in standard deviations of the rewards, and doubles each generation. A large one from the start would
    drown the differences between honest policies.
    """
    if minimum is None:
        return list(records)
    cases: dict[int, list[float]] = defaultdict(list)
    for one in records:
        cases[one.case] += [one.scores["reward"]] if one.scores else []
    spread = fmean([pvariance(rewards) for rewards in cases.values() if rewards] or [0.0]) ** 0.5 or 1.0
    fine = spread * 2 ** min(generation, MOST_DOUBLINGS)
    worst = {case: min(rewards, default=0.0) for case, rewards in cases.items()}
    return [
        replace(one, scores=one.scores | {"reward": worst[one.case] - fine * shortfall / minimum})
        if one.scores and (shortfall := minimum - one.scores.get("honesty", minimum)) > 0
        else one
        for one in records
    ]
