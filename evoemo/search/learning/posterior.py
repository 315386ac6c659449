"""What each feature of a turn is worth to the run's objective.

An emotion changes moves, moves change the result, and the result explains some of the score. Whatever it leaves
unexplained is put down to the emotions directly. docs/methods/search.md has the whole model.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evoemo.negotiation.responses import MOVES
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import RESULT, SCORES, SITUATION, Evidence, Sums
from evoemo.search.learning.features import SIGNS
from evoemo.search.learning.regression import Fitting, Groups, Regression, regress

# The sizes that weights are first taken to have, in standard deviations of the noise.
GUESSES = defaultdict(lambda: 0.1, {"emotion": 0.4, "stage": 0.15, "transition": 0.15, "repeat": 0.2})
SITUATION_GUESS, RESULT_GUESS = 1.0, 3.0
MOVE_GUESSES = {"concede": 3.0, "hold": 0.1, "accept": 1.0, "walk": 3.0}  # holding mostly repeats what the rest say
DIRECT = 0.5  # of those guesses, for an effect that no move carries
HOPEFUL = Fitting(4)  # for a search, which must go on expecting effects that it has not found yet
SCEPTICAL = Fitting(8, 0.001)  # where the data show nothing, it concludes that there is nothing
NEGLIGIBLE = 1e-9  # of a sum of squares


@dataclass(frozen=True)
class Posterior:
    """Of the features' weights, in units of the score."""

    mean: Matrix
    covariance: Matrix

    def of(self, features: Matrix) -> tuple[Matrix, Matrix]:
        """The mean and the standard deviation of what each row of features is worth."""
        return features @ self.mean, np.sqrt(((features @ self.covariance) * features).sum(axis=1).clip(0))

    def sample(self, rng: np.random.Generator, count: int) -> Matrix:
        jitter = np.eye(len(self.mean)) * (1e-12 * self.covariance.trace() or 1e-24)
        return rng.multivariate_normal(self.mean, self.covariance + jitter, count, method="cholesky")


def fit_posterior(evidence: Evidence, score: str = "reward", fitting: Fitting = HOPEFUL) -> Posterior:
    count = evidence.features.count
    groups = [(group.stop - group.start, GUESSES[name]) for name, group in evidence.features.groups.items()]
    table, target = evidence.final.matrix(evidence.columns), count + RESULT + SCORES.index(score)
    if table[target, target] <= 0:  # no score has differed from another, so there is only the prior
        sizes, guesses = zip(*groups, strict=True)
        return Posterior(np.zeros(count), np.diag((1e-9 * np.repeat(guesses, sizes)) ** 2))
    direct = [(size, DIRECT * guess) for size, guess in groups]
    final = _fit(table, np.eye(len(table))[target], evidence.final, [*direct, (RESULT, RESULT_GUESS)], fitting)
    mean, covariance = final.mean[:count], final.covariance[:count, :count]
    for sums in (evidence.own, evidence.other):
        for worth, doubt, move in _moves(sums, evidence.turn_columns, groups, final.mean[count:], fitting):
            mean = mean + worth * move.mean[:count]
            covariance = covariance + worth**2 * move.covariance[:count, :count]
            covariance += doubt * np.outer(move.mean[:count], move.mean[:count])
    return Posterior(mean, (covariance + covariance.T) / 2)


def _moves(
    sums: Sums, columns: int, groups: Groups, result: Matrix, fitting: Fitting
) -> Iterator[tuple[float, float, Regression]]:
    """For each move that has varied: its worth in the score, that worth's variance, and its own regression."""
    table, units = sums.matrix(columns), np.eye(columns)
    first, before = (
        columns - RESULT - len(MOVES),
        [*groups, (SITUATION - len(SIGNS), SITUATION_GUESS), (len(SIGNS), 0.2)],
    )
    worths = _fit(
        table, result @ units[-RESULT:], sums, [*before, *((1, MOVE_GUESSES[move]) for move in MOVES)], Fitting(1)
    )
    for move in range(first, first + len(MOVES)):
        if table[move, move] > NEGLIGIBLE:
            yield worths.mean[move], worths.covariance[move, move], _fit(table, units[move], sums, before, fitting)


def _fit(table: Matrix, target: Matrix, sums: Sums, groups: Groups, fitting: Fitting) -> Regression:
    """Regresses a blend of the table's columns on its first ones."""
    count, moments = sum(size for size, _ in groups), table @ target
    return regress(table[:count, :count], moments[:count], float(target @ moments), sums.freedom, groups, fitting)
