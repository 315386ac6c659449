"""What the Bayesian update climbs: the worth of paths of emotions, by one measure or another."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from evoemo.policy import CUES, Schedule
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import HEAT, HORIZON, Features, Paths
from evoemo.search.learning.posterior import Draw, Posterior
from evoemo.search.learning.priors import OPEN

Value = Callable[[Paths, Sequence[Schedule]], Matrix]  # [path], of [path, playout or 1, turn]
GUESSED_REACH: Matrix = np.asarray(0.8 ** np.arange(HORIZON))


def guessed(features: Features, rng: np.random.Generator) -> Value:
    """Before any evidence: effects that are drawn from the prior, and simply add up."""
    sizes = [OPEN.concession(name).guess for name, size in features.sizes(cued=True).items() for _ in range(size)]
    weights, cues = rng.normal(0, sizes)[:, None], np.zeros((HORIZON, len(CUES)))

    def value(paths: Paths, schedules: Sequence[Schedule]) -> Matrix:
        turns = (
            features.of_emotions(paths, cues, weights).mean(axis=1) + features.of_schedules(schedules) @ weights[HEAT]
        )
        return np.asarray(turns[..., 0] @ GUESSED_REACH)

    return value


def under(posterior: Posterior, weights: Draw) -> Value:
    return partial(posterior.value, weights=weights)


def scouting(posterior: Posterior, weights: Draw) -> Value:
    """With a bonus for each order of three emotions that the other side has hardly met. No model foresees those."""
    bonus = posterior.spread * np.exp(-2 * posterior.met)

    def value(paths: Paths, schedules: Sequence[Schedule]) -> Matrix:
        patterns = posterior.features.patterns(paths)
        again = np.tril(patterns[..., None] == patterns[..., None, :], -1).any(axis=-1)
        novelty: Matrix = (bonus[patterns] * ~again).mean(axis=1) @ posterior.reach
        return posterior.value(paths, schedules, weights) + novelty

    return value


def blended(values: Sequence[Value], shares: Sequence[float], size: int) -> Value:
    """Each counts in units of how far it tells the fixed emotions apart."""
    fixed = np.arange(size).repeat(HORIZON).reshape(size, 1, HORIZON)
    scales = [share / (value(fixed, [Schedule()]).std() or 1) for value, share in zip(values, shares, strict=True)]
    return lambda paths, schedules: np.array(scales) @ [value(paths, schedules) for value in values]
