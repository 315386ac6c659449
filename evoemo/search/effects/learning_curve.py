"""How good each generation's policies were, with the difficulty of its listings taken out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evoemo.policy import baselines
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.paths import Dynamics
from evoemo.search.learning.posterior import SCEPTICAL, Posterior, fit_posterior
from evoemo.search.settings import SearchSettings
from evoemo.stats.intervals import Interval
from evoemo.stats.significance import ALPHA, critical_z

MOST_POLICIES = 20  # of a generation, taken evenly from its ranks
SAMPLES, UNIFORM_SAMPLES = 32, 2048  # negotiations behind a policy's value


@dataclass(frozen=True)
class Gain:
    """In reward, over the uniform policy."""

    mean: Interval  # of the generation's policies
    leader: Interval  # of the one that the search then ranked first


def estimate_gains(evidence: Evidence, generations: Iterable[Sequence[Member]], settings: SearchSettings) -> list[Gain]:
    """One model, from the whole run, values every generation as if it had met the same listings.

    The search chose its policies for that model's errors too, so two things hold the figures down. The model gives up
    whatever effects the data don't show, and it is scaled to the rewards that the policies really earned.
    """
    dynamics, units = Dynamics.of(evidence), evidence.features.units
    posterior = Posterior(fit_posterior(evidence, fitting=SCEPTICAL).mean, fit_posterior(evidence).covariance)
    uniform = dynamics.expected([baselines(evidence.states)["uniform"]], units, UNIFORM_SAMPLES)
    estimates, contrasts = [], [np.zeros((1, 2))]
    for members in generations:
        ranks = np.linspace(0, len(members) - 1, min(len(members), MOST_POLICIES)).round().astype(int)
        policies = [as_policy(members[rank].genome, settings) for rank in ranks]
        features = dynamics.expected(policies, units, SAMPLES) - uniform
        estimates.append(posterior.of(np.array([features.mean(axis=0), features[0]])))
        pairs = np.column_stack([features @ posterior.mean, np.array([members[rank].fitness for rank in ranks], float)])
        if len(pairs := pairs[~np.isnan(pairs[:, 1])]):
            contrasts.append(pairs - pairs.mean(axis=0))
    slope, doubt = _calibrate(*np.concatenate(contrasts).T)
    gains = []
    for means, errors in estimates:
        margins = (critical_z(ALPHA) * np.hypot(errors, doubt * means)).tolist()
        gains.append(Gain(*(Interval(x, x - e, x + e) for x, e in zip((slope * means).tolist(), margins, strict=True))))
    return gains


def _calibrate(predicted: Matrix, earned: Matrix) -> tuple[float, float]:
    """The slope of one on the other, kept from 0 to 1, and its standard error."""
    if not (squares := predicted @ predicted):
        return 0.0, 1.0
    slope = predicted @ earned / squares
    error = np.linalg.norm((earned - slope * predicted) * predicted) / squares
    return float(np.clip(slope, 0, 1)), min(float(error), 1.0)
