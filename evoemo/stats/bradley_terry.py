"""A Bradley–Terry model with linear scores: P(a is preferred to b) = logistic(w · (a − b))."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoemo.stats.intervals import roc_auc

Array = NDArray[np.float64]
PRIOR_SIGMA = 10.0  # so weak that it only keeps weights finite where ratings are unanimous or features move together
FOLDS = 5


@dataclass(frozen=True)
class Fit:
    weights: Array
    covariance: Array  # of Laplace's approximation


def fit(gaps: Array, wins: Array) -> Fit:
    """`gaps` has a row for each pair. `wins` is 1 where the first was preferred, 0 for the second, 0.5 for a tie."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(w: Array) -> float:
        return float(np.sum(np.logaddexp(0, gaps @ w) - wins * (gaps @ w)) + w @ w / (2 * PRIOR_SIGMA**2))

    def slope(w: Array) -> Array:
        return np.asarray(gaps.T @ (expit(gaps @ w) - wins) + w / PRIOR_SIGMA**2)

    def curvature(w: Array) -> Array:
        chances = expit(gaps @ w)
        return np.asarray((gaps.T * chances * (1 - chances)) @ gaps + np.eye(len(w)) / PRIOR_SIGMA**2)

    weights = minimize(loss, np.zeros(gaps.shape[1]), method="trust-exact", jac=slope, hess=curvature).x
    return Fit(weights, np.asarray(np.linalg.inv(curvature(weights)), dtype=float))


def cross_validated_auc(gaps: Array, wins: Array) -> float:
    """Each pair is scored by weights that were fitted without it. Ties are not scored."""
    folds = np.arange(len(wins)) % FOLDS
    margins = np.zeros(len(wins))
    for fold in range(FOLDS):
        margins[folds == fold] = gaps[folds == fold] @ fit(gaps[folds != fold], wins[folds != fold]).weights
    # Which of a pair comes first means nothing, so each counts both ways round.
    for_winner = (margins * np.sign(wins - 0.5))[wins != 0.5].round(9)
    return roc_auc(for_winner.tolist(), (-for_winner).tolist()).value or 0.0
