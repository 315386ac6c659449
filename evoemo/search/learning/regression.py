"""Bayesian linear regression, in which each group of weights learns how large its members tend to be.

Each seller may depart from the first few weights, by amounts that are one more such group.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import Paths, Rows


class Prior(NamedTuple):
    """Of the size of a group's weights, in units of the noise."""

    guess: float
    trust: float = 1.0  # the guess counts as this many well-measured weights
    doubt: float = 0.0  # and as many again are taken to have been measured at zero


Groups = Sequence[tuple[int, Prior]]  # with the number of weights in each


class Sums(NamedTuple):
    """Of a table whose last column is the target."""

    gram: Matrix
    freedom: float
    by_seller: Matrix  # [seller, column, first few columns]; of no seller, if they are all alike


@dataclass(frozen=True)
class Regression:
    mean: Matrix
    root: Matrix  # the covariance is rootᵀroot
    noise: float
    sizes: Matrix  # of each group's weights, and last of the departures, in units of the noise
    departures: Matrix  # [seller, first few]
    pulls: Matrix  # [seller, first few, weight]: how a seller's departures fall as the shared weights rise
    doubts: Matrix  # [seller, first few, first few]: their covariance, given those

    @property
    def covariance(self) -> Matrix:
        return self.root.T @ self.root

    def draw(self, rng: np.random.Generator) -> tuple[Matrix, Matrix]:
        """The weights and the departures."""
        error = rng.normal(size=len(self.mean)) @ self.root
        own = np.linalg.cholesky(self.doubts) @ rng.normal(size=(*self.departures.shape, 1))
        return self.mean + error, self.departures - self.pulls @ error + own[..., 0]


def centre(table: Rows, groups: Paths, weights: Matrix) -> Rows:
    """The rows for weighted least squares, each less the mean of its group."""
    from scipy.sparse import csr_array

    if not len(groups):
        return table
    group, count = np.unique(groups, return_inverse=True)[1], len(groups)
    shares = (weights / np.bincount(group, weights)[group]).astype(table.dtype)
    centred = table - (csr_array((shares, (group, np.arange(count)))) @ table)[group]
    centred[np.abs(centred) <= 16 * np.finfo(table.dtype).eps * np.abs(table)] = 0  # of equal values, only rounding
    centred *= np.sqrt(weights).astype(table.dtype)[:, None]
    return np.asarray(centred)


def without_copies(weights: Matrix, values: Matrix, groups: Paths, histories: Paths) -> Matrix:
    """Under one seed, the same emotions may give the same negotiation. As far as they did, they count once in all."""
    copies, ones = (
        np.unique(groups * (histories.max(initial=0) + 1) + histories, return_inverse=True)[1],
        np.ones(len(values)),
    )
    within, among = (
        float((centre(values[:, None], one, ones) ** 2).sum()) / max(freedom_of(one, ones), 1)
        for one in (copies, groups)
    )
    alike = max(1 - within / among, 0) if among else 1
    return np.asarray(weights / (1 + alike * (np.bincount(copies)[copies] - 1)))


def freedom_of(groups: Paths, weights: Matrix) -> float:
    """The rows, less one for each group."""
    totals, most = np.bincount(groups, weights), weights.max(initial=0)
    return float((totals - np.minimum(totals, most)).sum())


def sums_of(centred: Rows, freedom: float, sellers: Paths, count: int, few: int) -> Sums:
    """The first `few` columns are those in which each of `count` sellers may depart from the rest."""
    own = (
        np.split(centred[np.argsort(sellers, kind="stable")], np.bincount(sellers, minlength=count).cumsum()[:-1])
        if count > 1
        else []
    )
    by_seller = np.array([rows.T @ rows[:, :few] for rows in own], float).reshape(len(own), centred.shape[1], few)
    return Sums((centred.T @ centred).astype(float), freedom, by_seller)


def regress(
    sums: Sums, groups: Groups, rounds: int, noise: float | None = None, start: Matrix | None = None
) -> Regression:
    """The last of `groups` is that of the departures. Without `noise`, the target's scale changes only the result's."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    gram, moments, squares = sums.gram[:-1, :-1], sums.gram[:-1, -1], sums.gram[-1, -1]
    cross, own_moments, few = sums.by_seller[:, :-1], sums.by_seller[:, -1], sums.by_seller.shape[-1]
    counts, (guesses, trust, doubt) = (
        np.array([size for size, _ in groups[:-1]]),
        np.array([prior for _, prior in groups]).T,
    )
    members, variances = np.arange(len(counts)).repeat(counts), (guesses if start is None else start) ** 2
    for _ in range(rounds):
        each, doubts = variances[members], np.linalg.inv(cross[:, :few] + np.eye(few) / variances[-1])
        pulls = doubts @ cross.swapaxes(1, 2)
        flat = pulls.reshape(-1, len(each))
        precision = gram + np.diag(1 / each) - cross.swapaxes(1, 2).reshape(flat.shape).T @ flat
        root = dtrtri(dpotrf(precision, lower=True)[0], lower=True)[0]
        mean = root.T @ (root @ (moments - own_moments.ravel() @ flat))
        departures = (doubts @ own_moments[..., None])[..., 0] - pulls @ mean
        explained = mean @ moments + (departures * own_moments).sum()
        level = noise or max(squares - explained, 1e-6 * squares) / max(sums.freedom, 1) or 1e-18
        # MacKay's update, pulled toward the guess
        unknown = doubts.trace(axis1=1, axis2=2).sum() + ((flat @ root.T) ** 2).sum()
        measured = np.bincount(members, 1 - (root**2).sum(axis=0) / each, len(counts))
        measured = np.append(measured, departures.size - unknown / variances[-1]).clip(0)
        found = np.append(np.bincount(members, mean**2, len(counts)), (departures**2).sum()) / level
        variances = (found + trust * guesses**2) / (measured + trust + doubt)
    return Regression(mean, level**0.5 * root, level, variances**0.5, departures, pulls, level * doubts)


def sigmoid(odds: Rows) -> Rows:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * odds))


@dataclass(frozen=True)
class Design:
    """Some columns, and then one for each of `count` sellers. Those are never written out, since there may be many."""

    columns: Matrix
    seller: Paths
    count: int

    def __matmul__(self, weights: Matrix) -> Matrix:
        return np.asarray(self.columns @ weights[: -self.count] + weights[-self.count :][self.seller])

    def totals(self, values: Matrix) -> Matrix:
        return np.append(values @ self.columns, np.bincount(self.seller, values, self.count))

    def gram(self, weights: Matrix) -> Matrix:
        from scipy.sparse import csc_array

        own = csc_array((weights, self.seller, np.arange(len(weights) + 1)), (self.count, len(weights)))
        shared, cross = self.columns.T @ (weights[:, None] * self.columns), own @ self.columns
        return np.block([[shared, cross.T], [cross, np.diag(np.bincount(self.seller, weights, self.count))]])


def logistic(design: Design, did: Matrix, weights: Matrix, offset: Matrix, prior: Matrix, base: Matrix) -> Matrix:
    """With fixed prior sizes. Newton's method from `base`, with steps that are halved until they help."""

    def loss(base: Matrix) -> float:
        odds = offset + design @ base
        return float(weights @ (np.logaddexp(0, odds) - did * odds) + ((base / prior) ** 2).sum() / 2)

    before = loss(base)
    for _ in range(20):
        chance = sigmoid(offset + design @ base)
        slope = design.totals(weights * (did - chance)) - base / prior**2
        step = np.linalg.solve(design.gram(weights * chance * (1 - chance)) + np.diag(prior**-2), slope)
        if step @ slope < 0.1:
            break
        while (after := loss(base + step)) > before:
            step /= 2
        base, before = base + step, after
    return base
