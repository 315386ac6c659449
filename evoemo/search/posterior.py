"""Bayesian linear regression on the evidence. Each group of features learns how large its weights tend to be."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from evoemo.search.evidence import Evidence
from evoemo.search.operators import Matrix

# The sizes that weights are first taken to have, in standard deviations of a negotiation's noise.
GUESSES = defaultdict(lambda: 0.1, {"emotion": 0.3, "repeat": 0.2, "late": 0.4})
GUESS_WEIGHT = 1.0  # in well-measured weights; without it, a group that looks idle early is never tried again
FITTING_ROUNDS = 8


@dataclass(frozen=True)
class Posterior:
    """Weights are in standard deviations of the noise, so an objective's scale changes nothing."""

    mean: Matrix
    covariance: Matrix
    noise: float  # in reward

    def sample(self, rng: np.random.Generator, count: int) -> Matrix:
        return rng.multivariate_normal(self.mean, self.covariance, count, method="cholesky")


def fit_posterior(evidence: Evidence) -> Posterior:
    gram, moments = evidence.gram_matrix(), np.array(evidence.moments)
    variances = np.empty(len(moments))
    for name, group in evidence.features.groups.items():
        variances[group] = GUESSES[name] ** 2
    for _ in range(FITTING_ROUNDS):
        covariance = np.linalg.inv(gram + np.diag(1 / variances))
        mean = covariance @ moments
        unexplained = max(evidence.squares - float(mean @ moments), 1e-6 * evidence.squares)
        noise = (unexplained / max(evidence.freedom, 1)) ** 0.5
        mean /= noise or 1.0
        measured = 1 - np.diag(covariance) / variances
        for name, group in evidence.features.groups.items():  # MacKay's update, pulled toward the guess
            size = mean[group] @ mean[group] + GUESS_WEIGHT * GUESSES[name] ** 2
            variances[group] = size / (measured[group].sum() + GUESS_WEIGHT)
    return Posterior(mean, (covariance + covariance.T) / 2, noise)
