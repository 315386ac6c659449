"""Bayesian linear regression, in which each group of weights learns how large its members tend to be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evoemo.search.breeding.operators import Matrix

Groups = Sequence[tuple[int, float]]  # each one's size, and the first guess at its weights in units of the noise


class Fitting(NamedTuple):
    """How the groups' sizes are learned."""

    rounds: int
    guess_weight: float = 1.0  # in well-measured weights; with less, a group that looks idle early is given up


@dataclass(frozen=True)
class Regression:
    mean: Matrix
    covariance: Matrix


def regress(
    gram: Matrix, moments: Matrix, squares: float, freedom: float, groups: Groups, fitting: Fitting
) -> Regression:
    """From XᵀX, Xᵀy and yᵀy. The scale of y changes nothing but the scale of the result."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    sizes, guesses = np.array([size for size, _ in groups]), np.array([guess for _, guess in groups])
    starts, variances = sizes.cumsum() - sizes, guesses**2
    for _ in range(fitting.rounds):
        each = variances.repeat(sizes)
        root = dtrtri(dpotrf(gram + np.diag(1 / each), lower=True)[0], lower=True)[0]  # the covariance is rootᵀroot
        mean = root.T @ (root @ moments)
        noise = max(squares - float(mean @ moments), 1e-6 * squares) / max(freedom, 1)
        # MacKay's update, pulled toward the guess
        measured = np.add.reduceat(1 - (root**2).sum(axis=0) / each, starts)
        found = np.add.reduceat(mean**2, starts) / (noise or 1.0)
        variances = (found + fitting.guess_weight * guesses**2) / (measured + fitting.guess_weight)
    return Regression(mean, noise * root.T @ root)
