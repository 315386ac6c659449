"""The guided search's Bayesian update, which moves genomes toward what given weights favour, and its screening."""

from collections.abc import Sequence

import numpy as np

from evoemo.policy import CUES, MOST_SHIFT, Schedule
from evoemo.search.genome import Genome
from evoemo.search.operators import DECAY_BOUNDS, START_BOUNDS, Matrix, bounded_schedule, log_odds
from evoemo.search.policy_values import Dynamics, PolicyValues
from evoemo.search.settings import SearchSettings

OPERATOR = "Bayesian update"
ITERATIONS = 3  # a row's value depends on the other rows, so the update is repeated
STEP = 12.0  # in log-odds, for a transition that is one standard deviation better than its rivals
_SCHEDULES = [Schedule(start=start, decay=decay) for start in np.linspace(*START_BOUNDS, 7) for decay in DECAY_BOUNDS]
BATCH = 64  # genomes handled at once, which bounds the memory


def expected_rewards(
    genomes: Sequence[Genome], weights: Matrix, dynamics: Dynamics, settings: SearchSettings
) -> Matrix:
    """Each genome's expected reward under its own row of `weights`, up to a constant."""
    batches = (PolicyValues(*_log_odds(genomes[at], settings), weights[at], dynamics) for at in _batches(genomes))
    schedules = dynamics.features.of_schedules([genome.schedule for genome in genomes])
    return np.asarray(np.concatenate([batch.total for batch in batches]) + (schedules * weights).sum(axis=1))


def update_genomes(
    genomes: Sequence[Genome], weights: Matrix, dynamics: Dynamics, settings: SearchSettings
) -> list[Genome]:
    """P ← P^λ_b · exp(value), renormalised: the genome is the prior, and its row of `weights` gives the likelihood."""
    if settings.retention == 1:
        return list(genomes)
    return [genome for at in _batches(genomes) for genome in _update(genomes[at], weights[at], dynamics, settings)]


def _batches(genomes: Sequence[Genome]) -> list[slice]:
    return [slice(start, start + BATCH) for start in range(0, len(genomes), BATCH)]


def _update(genomes: Sequence[Genome], weights: Matrix, dynamics: Dynamics, settings: SearchSettings) -> list[Genome]:
    from scipy.special import log_softmax

    retention, (logits, shifts) = settings.retention, _log_odds(genomes, settings)
    heeded = settings.reactive * np.reshape(dynamics.patterns.any(axis=0), (-1, 1))  # only cues that occur
    for _ in range(ITERATIONS):
        values = PolicyValues(logits, shifts, weights, dynamics)
        gains = values.action_values(with_cues=not settings.reactive)
        cued = (values.cued - values.cued.mean(axis=2, keepdims=True)) * heeded
        spread = np.sqrt(gains.var(axis=2).mean(axis=1) + cued.var(axis=2).max(axis=1))
        step = ((1 - retention) * STEP / np.maximum(spread, 1e-12))[:, None, None]
        logits = log_softmax(retention * logits + step * gains, axis=2).clip(-MOST_SHIFT)
        shifts = (retention * shifts + step * cued).clip(-MOST_SHIFT, MOST_SHIFT)
    matrices = np.exp(log_softmax(logits * settings.transition_temperature, axis=2))
    favourites, updated = (weights @ dynamics.features.of_schedules(_SCHEDULES).T).argmax(axis=1), []
    for n, genome in enumerate(genomes):
        favourite = _SCHEDULES[favourites[n]] if weights[n].any() else genome.schedule
        reactions = dict(zip(CUES, map(tuple, shifts[n].tolist()), strict=True)) if settings.reactive else {}
        genes = {"matrix": tuple(map(tuple, matrices[n].tolist())), "reactions": reactions}
        rest = {"schedule": _toward(genome.schedule, favourite, settings), "operators": (*genome.operators, OPERATOR)}
        updated.append(genome.model_copy(update=genes | rest))
    return updated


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
