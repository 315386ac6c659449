"""MERIT's weights, fitted to one person's ratings of pairs of negotiations."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evoemo.errors import InputError
from evoemo.market import Parts, Weights
from evoemo.negotiation import Transcript
from evoemo.negotiation.measures import merit_parts
from evoemo.settings import Stored
from evoemo.stats import bradley_terry
from evoemo.stats.intervals import Interval
from evoemo.stats.significance import ALPHA, critical_z

FEWEST_DECIDED = 10
ENTANGLED = 0.95  # the correlation between two weights' errors from which only their blend is known
UNTOUCHED = 0.5  # of the prior's spread: a weight that is still this uncertain was not measured


class WeightsFile(Stored):
    weights: Weights
    intervals: dict[str, Interval]
    ratings: int
    ties: int
    auc: float  # cross-validated, like the next
    profit_auc: float
    inseparable: tuple[tuple[str, str], ...]
    unmeasured: tuple[str, ...]


def profit(transcript: Transcript) -> float:
    """What the buyer keeps of its budget, as a share, so that dear listings don't drown cheap ones."""
    return 0.0 if transcript.price is None else 1 - transcript.price / transcript.scenario.budget


def fit_weights(pairs: Sequence[tuple[Transcript, Transcript]], wins: Sequence[float], place: str) -> WeightsFile:
    """`wins` is 1 where the first of a pair was preferred, 0 for the second, and 0.5 for a tie."""
    ties = wins.count(0.5)
    if (decided := len(wins) - ties) < FEWEST_DECIDED:
        found = "every rating is a tie" if ties and not decided else f"only {decided} ratings prefer a or b"
        raise InputError(f"{place}: {found}, and a fit needs at least {FEWEST_DECIDED} that do. Rate more pairs.")
    gaps = np.array([np.subtract(merit_parts(a), merit_parts(b)) for a, b in pairs])
    labels, names = np.array(wins), Parts._fields
    fit = bradley_terry.fit(gaps, labels)
    errors = np.sqrt(np.diag(fit.covariance))
    correlations = fit.covariance / np.outer(errors, errors)
    tangled = [(names[i], names[j]) for i, j in combinations(range(len(names)), 2) if correlations[i, j] < -ENTANGLED]
    loose = [name for name, error in zip(names, errors, strict=True) if error > UNTOUCHED * bradley_terry.PRIOR_SIGMA]
    estimates = zip(names, fit.weights.tolist(), (critical_z(ALPHA) * errors).tolist(), strict=True)
    return WeightsFile(
        weights=Weights(**dict(zip(names, fit.weights.round(4).tolist(), strict=True))),
        intervals={name: Interval(weight, weight - margin, weight + margin) for name, weight, margin in estimates},
        ratings=len(wins),
        ties=ties,
        auc=bradley_terry.cross_validated_auc(gaps, labels),
        profit_auc=bradley_terry.cross_validated_auc(np.array([[profit(a) - profit(b)] for a, b in pairs]), labels),
        inseparable=(*tangled,),
        unmeasured=tuple(name for name in loose if not any(name in pair for pair in tangled)),
    )
