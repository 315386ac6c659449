"""What the posterior says of each wording."""

from typing import NamedTuple

import numpy as np

from evoemo.policy import Wording
from evoemo.search.learning.posterior import Posterior
from evoemo.search.wording.genes import turns_of_wordings
from evoemo.stats.intervals import Interval
from evoemo.stats.significance import ALPHA, critical_z

DRAWS = 200


class WordingEffect(NamedTuple):
    effect: Interval  # the reward that it adds in one turn, over the run's own instruction for its state
    turns: int


def estimate_wordings(posterior: Posterior) -> dict[Wording, WordingEffect]:
    """The posterior should keep an open mind. A wording that no turn used is left out."""
    if not (wordings := posterior.evidence.wordings):
        return {}
    rng, means = np.random.default_rng(0), posterior.worth_of_wordings(posterior.mean)
    margins = critical_z(ALPHA) * np.std(
        [posterior.worth_of_wordings(posterior.draw(rng)) for _ in range(DRAWS)], axis=0
    )
    figures = np.column_stack([means, means - margins, means + margins, turns_of_wordings(posterior.evidence)])
    return {
        one: WordingEffect(Interval(*ends), round(turns))
        for one, (*ends, turns) in zip(wordings, figures[1:].tolist(), strict=True)
        if turns
    }
