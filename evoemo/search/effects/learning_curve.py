"""How good each generation's policies were, with the difficulty of its listings taken out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from evoemo.policy import Policy
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.posterior import Posterior
from evoemo.search.settings import SearchSettings
from evoemo.stats.intervals import Interval
from evoemo.stats.significance import ALPHA, critical_z

MOST_POLICIES = 20  # of a generation, taken evenly from its ranks
DRAWS = 24
AT_ONCE = 50  # generations
# [policy, k]: its gain over the uniform policy, and then the independent parts of that figure's error.
Appraise = Callable[[Sequence[Policy]], Matrix]


@dataclass(frozen=True)
class Gain:
    """In reward, over the uniform policy."""

    mean: Interval  # of the generation's policies
    leader: Interval  # of the one that the search then ranked first


def appraiser(sceptical: Posterior, open_minded: Posterior) -> Appraise:
    """The gains leave out whatever effects the data don't show, but the errors allow for them."""
    rng = np.random.default_rng(0)
    draws = [open_minded.draw(rng) for _ in range(DRAWS)]

    def appraise(policies: Sequence[Policy]) -> Matrix:
        drawn = open_minded.gains(policies, draws)
        errors = (drawn - drawn.mean(axis=1, keepdims=True)) / (DRAWS - 1) ** 0.5
        return np.column_stack([sceptical.gains(policies, [sceptical.mean]), errors])

    return appraise


def estimate_gains(appraise: Appraise, generations: Iterable[Sequence[Member]], settings: SearchSettings) -> list[Gain]:
    """One model, from the whole run, values every generation as if it had met the same listings.

    The search chose its policies for that model's errors too, so it is scaled to the rewards that they really earned.
    """
    estimates, contrasts = [], [np.zeros((1, 2))]
    for members, values in _appraised(appraise, generations, settings):
        both = np.array([values.mean(axis=0), values[0]])
        estimates.append((both[:, 0], np.linalg.norm(both[:, 1:], axis=1)))
        pairs = np.column_stack([values[:, 0], np.array([member.fitness for member in members], float)])
        if len(pairs := pairs[~np.isnan(pairs[:, 1])]):
            contrasts.append(pairs - pairs.mean(axis=0))
    slope, doubt = _calibrate(*np.concatenate(contrasts).T)
    gains = []
    for means, errors in estimates:
        margins = (critical_z(ALPHA) * np.hypot(errors, doubt * means)).tolist()
        gains.append(Gain(*(Interval(x, x - e, x + e) for x, e in zip((slope * means).tolist(), margins, strict=True))))
    return gains


def _appraised(
    appraise: Appraise, generations: Iterable[Sequence[Member]], settings: SearchSettings
) -> Iterator[tuple[list[Member], Matrix]]:
    """Some members of each generation, the leader first, with their values."""
    chosen = (
        [
            members[rank]
            for rank in np.linspace(0, len(members) - 1, min(len(members), MOST_POLICIES)).round().astype(int)
        ]
        for members in generations
    )
    while some := [*islice(chosen, AT_ONCE)]:
        values = appraise([as_policy(member.genome, settings) for members in some for member in members])
        yield from zip(some, np.split(values, np.cumsum([*map(len, some)])[:-1]), strict=True)


def _calibrate(predicted: Matrix, earned: Matrix) -> tuple[float, float]:
    """The slope of one on the other, kept from 0 to 1, and its standard error."""
    if not (squares := predicted @ predicted):
        return 0.0, 1.0
    slope = predicted @ earned / squares
    error = np.linalg.norm((earned - slope * predicted) * predicted) / squares
    return float(np.clip(slope, 0, 1)), min(float(error), 1.0)
