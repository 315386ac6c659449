"""Whether a search that heeded the cues would probably find a better policy."""

import numpy as np

from evoemo.search.breeding.genome import Genome, as_policy
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.update import DECISIVE, Update
from evoemo.search.learning.values import under
from evoemo.search.settings import SearchSettings

DRAWS = 16
WORTH_IT = 0.2  # of the best plain policy's gain


def gain_from_reactions(evidence: Evidence, start: Genome, settings: SearchSettings) -> float:
    """The reward that reactions are expected to add to the best plain policy, or 0 if that is small or unsure."""
    posterior, rng, policies = Posterior(evidence, cued=True, aim=settings.aim), np.random.default_rng(0), []
    for reactive in (False, True):
        own = settings.model_copy(update={"reactive": reactive, "retention": 0})
        update = Update(len(evidence.states), posterior.reach, posterior.cues, own, rng, DECISIVE)
        start = update.apply([start], under(posterior, posterior.mean), widely=not reactive)
        policies.append(as_policy(start, own))
    plain, reacting = posterior.gains(policies, [posterior.mean, *(posterior.draw(rng) for _ in range(DRAWS))])
    added, *drawn = reacting - plain
    return float(added) if added > max(WORTH_IT * plain[0], 2 * np.std(drawn), 0.05 * posterior.spread) else 0.0
