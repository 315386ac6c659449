"""How good each generation's policies were, with the difficulty of its listings taken out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evoemo.policy import Policy, baselines
from evoemo.search.evidence import Evidence
from evoemo.search.paths import Dynamics
from evoemo.search.posterior import Posterior
from evoemo.stats.intervals import Interval
from evoemo.stats.significance import ALPHA, critical_z

MOST_POLICIES = 20  # of a generation, taken evenly from its ranks
SAMPLES, UNIFORM_SAMPLES = 32, 2048  # negotiations behind a policy's value


@dataclass(frozen=True)
class Gain:
    """In reward, over the uniform policy."""

    mean: Interval  # of the generation's policies
    leader: Interval  # of the one that the search then ranked first


def estimate_gains(evidence: Evidence, posterior: Posterior, generations: Iterable[Sequence[Policy]]) -> list[Gain]:
    """One posterior, from the whole run, values every generation as if it had met the same listings."""
    dynamics, units, gains = Dynamics.of(evidence), evidence.features.units, []
    uniform = dynamics.expected([baselines(evidence.states)["uniform"]], units, UNIFORM_SAMPLES)
    for policies in generations:
        ranks = np.linspace(0, len(policies) - 1, min(len(policies), MOST_POLICIES)).round().astype(int)
        features = dynamics.expected([policies[rank] for rank in ranks], units, SAMPLES) - uniform
        means, errors = posterior.of(np.array([features.mean(axis=0), features[0]]))
        margins = (critical_z(ALPHA) * errors).tolist()
        gains.append(Gain(*(Interval(x, x - e, x + e) for x, e in zip(means.tolist(), margins, strict=True))))
    return gains
