"""One name may hide several kinds of seller, as when an endpoint answers for many people."""

from dataclasses import replace

import numpy as np

from evoemo.search.learning.features import Paths
from evoemo.search.learning.responses import Side

KINDS, FEWEST_CASES = 4, 8
UNLIKE = 1.0  # how far the cases' effects must differ, in standard deviations of the noise and of what they share


def hidden_kinds(other: Side, cases: int) -> Paths | None:
    """Each case's kind, or None if all are much alike. The kinds are equal parts along the cases' main difference."""
    if cases < FEWEST_CASES:
        return None
    fit = replace(other, turns=other.turns._replace(seller=other.turns.case), sellers=cases).concession_effects()
    if not fit or fit.sizes[-1] < UNLIKE * max(fit.sizes[0], 1):
        return None
    scores = np.linalg.svd(fit.departures, full_matrices=False)[0][:, 0]
    return np.asarray(np.argsort(np.argsort(scores, kind="stable")) * KINDS // cases)
