"""What earlier releases learned. They kept sums, and not always the rewards from which to learn it again."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from evoemo.policy import EMOTIONS, Cues, Policy, Role, States, baselines, lateness
from evoemo.search.breeding.operators import Matrix
from evoemo.search.effects.learning_curve import Appraise
from evoemo.search.effects.rewards import Effects, Worths, contrasts, summarise_effects
from evoemo.search.learning.evidence import cue_table
from evoemo.search.learning.features import HEAT, HORIZON, features_of
from evoemo.search.learning.paths import sample_paths
from evoemo.search.learning.regression import Prior, Regression, Sums, regress
from evoemo.settings import Settings

Guesses = Sequence[tuple[int, float]]  # each group's size, and the guess at its weights


def _regress(
    gram: Matrix, moments: Matrix, squares: float, freedom: float, groups: Guesses, rounds: int, trust: float = 1
) -> Regression:
    count = sum(size for size, _ in groups)
    table = np.block([[gram[:count, :count], moments[:count, None]], [moments[:count], squares]])
    priors = [(size, Prior(guess, trust)) for size, guess in (*groups, (0, 1))]
    return regress(Sums(table, freedom, np.zeros((0, count + 1, 0))), priors, rounds)


def _symmetric(products: Sequence[float], columns: int) -> Matrix:
    matrix, lower = np.zeros((columns, columns)), np.tril_indices(columns)
    matrix[lower] = matrix.T[lower] = np.array(products or 0)
    return matrix


# Formats 1 and 2 have, in each checkpoint, a regression of final rewards on 110 features.
# Each emotion and transition, repeating the last emotion or the one before, each cue from `late` on, and the schedule.
_GROUPS = [(7, 0.3), (49, 0.1), (1, 0.2), (1, 0.1), (7, 0.4), *[(7, 0.1)] * 6, (3, 0.1)]
_UNITS, _SAME = np.eye(110), np.eye(7)
_SHOWING = _UNITS[:7] + _UNITS[7:56].reshape(7, 7, -1) + _SAME[..., None] * _UNITS[56]
_SHOWING = _SHOWING + _SAME[:, None, :, None] * _UNITS[57]  # by the last three emotions
_CUED = _UNITS[58:107].reshape(7, 7, -1)
_DISCOUNTS, _LATE = 0.8 ** np.arange(10), np.array([lateness(turn) for turn in range(2, 12)])
_REACH = 0.8 * _DISCOUNTS  # as guessed before any negotiation


def early_effects(stored: dict[str, Any]) -> Effects:
    fit = _regress(
        _symmetric(stored["gram"], 110), np.array(stored["moments"]), stored["squares"], stored["freedom"], _GROUPS, 8
    )
    seen = [(t, text.split(), count) for t, counts in enumerate(stored["cues"]) for text, count in counts.items()]
    seen += [(t, [late] + [0] * 6, _REACH[t]) for t, late in enumerate(_LATE)]
    turns, cues, counts = (np.array(column, dtype=float) for column in zip(*seen, strict=True))
    weights = counts * 0.8**turns
    discount = weights.sum() / counts.sum()
    cued = discount * (_CUED - _CUED.mean(axis=1, keepdims=True))
    pairs = discount * (_SHOWING.mean(axis=0) - _SHOWING.mean(axis=(0, 2))[:, None])
    alone = pairs.mean(axis=0) + np.tensordot(weights @ cues / weights.sum(), cued, 1)
    features = alone, pairs - pairs.mean(axis=0), cued
    return summarise_effects(Worths(fit.mean, fit.covariance), EMOTIONS, stored["negotiations"], *features)


# Format 3 has evidence.json, for a chain of regressions: from emotions to moves, to the result, and to the reward.
_GUESSES = defaultdict(lambda: 0.1, {"emotion": 0.4, "stage": 0.15, "transition": 0.15, "repeat": 0.2})
_SITUATION, _MOVES, _RESULT, _SCORES = [(7, 1.0), (6, 0.2)], [(1, 3.0), (1, 0.1), (1, 1.0), (1, 3.0)], 8, 2


class _Products(Settings):
    freedom: float = 0
    products: tuple[float, ...] = ()  # the lower triangle


class ChainEvidence(Settings):
    states: States = EMOTIONS
    negotiations: float
    own: _Products
    other: _Products
    final: _Products
    reached: tuple[float, ...]
    cues: tuple[tuple[Cues, ...], ...]

    @property
    def _reach(self) -> Matrix:
        return np.asarray((self.reached + 0.8 ** np.arange(HORIZON)) / (self.negotiations + 1))

    def _worths(self, rounds: int = 4, trust: float = 1) -> Worths:
        def fit(table: Matrix, target: Matrix, sums: _Products, groups: Guesses, *how: Any) -> Regression:
            return _regress(
                table, table @ target, float(target @ table @ target), sums.freedom, groups, *how or (rounds, trust)
            )

        groups = [(size, _GUESSES[name]) for name, size in features_of(len(self.states)).sizes(cued=True).items()][:-1]
        count = sum(size for size, _ in groups)
        table = _symmetric(self.final.products, count + _RESULT + _SCORES)
        direct = [(size, guess / 2) for size, guess in groups]
        final = fit(table, np.eye(len(table))[-_SCORES], self.final, [*direct, (_RESULT, 3.0)])
        mean, covariance, first = final.mean[:count], final.covariance[:count, :count], count + 13
        for sums in (self.own, self.other):
            units = np.eye(len(table := _symmetric(sums.products, first + len(_MOVES) + _RESULT)))
            worths = fit(table, final.mean[count:] @ units[-_RESULT:], sums, [*groups, *_SITUATION, *_MOVES], 1)
            for move in (move for move in range(first, first + len(_MOVES)) if table[move, move] > 1e-9):
                own, worth = fit(table, units[move], sums, [*groups, *_SITUATION]), worths.mean[move]
                mean = mean + worth * own.mean[:count]
                covariance = covariance + worth**2 * own.covariance[:count, :count]
                covariance += worths.covariance[move, move] * np.outer(own.mean[:count], own.mean[:count])
        return Worths(np.pad(mean, (0, 1)), np.pad(covariance, (0, 1)))

    def effects(self) -> Effects:
        features = contrasts(features_of(len(self.states)), self._reach, cue_table(self.cues or [()]))
        return summarise_effects(self._worths(), self.states, self.negotiations, *features)

    def appraiser(self) -> Appraise:
        features, known = features_of(len(self.states)), cue_table(self.cues or [()])
        sizes, axes = np.linalg.eigh(self._worths().covariance)
        weights = np.column_stack([self._worths(8, 0.001).mean, axes * sizes.clip(0) ** 0.5])

        def expected(policy: Policy, samples: int) -> Matrix:
            cues = known[np.arange(samples) % len(known)]
            turns = features.of_emotions(sample_paths([policy], cues)[0], cues, weights).mean(axis=0)
            return np.asarray(self._reach @ (turns + features.of_schedules([policy.schedule])[0] @ weights[HEAT]))

        uniform = expected(baselines(self.states)["uniform"], 2048)
        return lambda policies: np.array([expected(policy, 32) for policy in policies]) - uniform


class EvidenceFile(Settings):
    format: Literal[3]
    generations: int  # that it was made from
    sides: dict[Role, ChainEvidence]
