"""The guided search's Bayesian update, which moves genomes toward what given weights favour, and its screening."""

from collections.abc import Sequence

import numpy as np

from evoemo.policy.cues import CUES
from evoemo.policy.policy import MOST_SHIFT, Schedule
from evoemo.search import features
from evoemo.search.genome import Genome
from evoemo.search.operators import DECAY_BOUNDS, START_BOUNDS, Matrix, bounded_schedule, log_odds
from evoemo.search.policy_values import Dynamics, PolicyValues
from evoemo.search.settings import SearchSettings

ROUNDS = 3  # a row's worth depends on the other rows, so the update is repeated
STEP = 12.0  # in log-odds, for a transition that is one standard deviation better than its rivals
_SCHEDULES = [Schedule(start=start, decay=decay) for start in np.linspace(*START_BOUNDS, 7) for decay in DECAY_BOUNDS]
_SCHEDULE_FEATURES = features.of_schedules(_SCHEDULES)


def expected_rewards(
    genomes: Sequence[Genome], weights: Matrix, dynamics: Dynamics, settings: SearchSettings
) -> Matrix:
    """Each genome's expected reward under its own row of `weights`, up to a constant."""
    of_schedules = (features.of_schedules([genome.schedule for genome in genomes]) * weights).sum(axis=1)
    return np.asarray(PolicyValues(*_log_odds(genomes, settings), weights, dynamics).total + of_schedules)


def update_genomes(
    genomes: Sequence[Genome], weights: Matrix, dynamics: Dynamics, settings: SearchSettings
) -> list[Genome]:
    """P ← P^λ_b · exp(worth), renormalised: the genome is the prior, and its row of `weights` gives the likelihood."""
    from scipy.special import log_softmax

    retention = settings.retention
    if retention == 1:
        return list(genomes)
    logits, shifts = _log_odds(genomes, settings)
    heeded = settings.reactive * np.reshape(dynamics.patterns.any(axis=0), (-1, 1))  # only cues that occur
    for _ in range(ROUNDS):
        values = PolicyValues(logits, shifts, weights, dynamics)
        worths = values.action_values(with_cues=not settings.reactive)
        cued = (values.cued - values.cued.mean(axis=2, keepdims=True)) * heeded
        spread = np.sqrt(worths.var(axis=2).mean(axis=1) + cued.var(axis=2).max(axis=1))
        step = ((1 - retention) * STEP / np.maximum(spread, 1e-12))[:, None, None]
        logits = log_softmax(retention * logits + step * worths, axis=2).clip(-MOST_SHIFT)
        shifts = (retention * shifts + step * cued).clip(-MOST_SHIFT, MOST_SHIFT)
    matrices = np.exp(log_softmax(logits * settings.transition_temperature, axis=2))
    favourites = [_SCHEDULES[index] for index in (weights @ _SCHEDULE_FEATURES.T).argmax(axis=1)]
    return [
        genome.model_copy(
            update={
                "matrix": tuple(map(tuple, matrix.tolist())),
                "reactions": dict(zip(CUES, map(tuple, own.tolist()), strict=True)) if settings.reactive else {},
                "schedule": _toward(genome.schedule, favourite if own_weights.any() else genome.schedule, settings),
                "operators": (*genome.operators, "Bayesian update"),
            }
        )
        for genome, matrix, own, favourite, own_weights in zip(
            genomes, matrices, shifts, favourites, weights, strict=True
        )
    ]


def _log_odds(genomes: Sequence[Genome], settings: SearchSettings) -> tuple[Matrix, Matrix]:
    logits, shifts = log_odds([(genome.matrix, genome.reactions) for genome in genomes])
    return logits / settings.transition_temperature, shifts


def _toward(schedule: Schedule, favourite: Schedule, settings: SearchSettings) -> Schedule:
    if settings.schedule != "evolved":
        return schedule
    kept = settings.retention
    return bounded_schedule(
        kept * schedule.start + (1 - kept) * favourite.start, kept * schedule.decay + (1 - kept) * favourite.decay
    )
