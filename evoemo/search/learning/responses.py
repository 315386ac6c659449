"""How one side answers a turn's emotion: whether it walks away, or else accepts, or else how much it concedes.

Each move has a base, which follows from the turn, the seller and the prices. An emotion's effects come on top. They
are measured only among the same turns of a case, which takes out the listing and any noise that policies share.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import HORIZON, Paths
from evoemo.search.learning.priors import Belief
from evoemo.search.learning.regression import (
    Design,
    Prior,
    Regression,
    Sums,
    centre,
    freedom_of,
    logistic,
    regress,
    sigmoid,
    sums_of,
)
from evoemo.search.learning.turns import ACCEPT, CONCEDE, SITUATION, WALK, Turns

FIRST_BASES = (0.2, -3.0, -3.5)  # by move, before any evidence: a share of the room, and two log-odds
NEVER = -30.0  # the log-odds for a side whose moves are unknown, as in a game without prices
TIES = (Prior(6.0), Prior(0.5))  # of a rare move to the effect on a concession, and to that on accepting
ROUNDS, MOST_STEP = 3, 2.0  # of Newton's method, in log-odds
LEAST_NOISE = 0.3  # of a rare move, as a share of what independent draws would give
CLEAR_PATTERN, MOST_PATTERNS = 4.0, 8  # the first is in standard errors


class Base(NamedTuple):
    situation: Matrix
    turns: Matrix
    sellers: Matrix

    @staticmethod
    def of(weights: Matrix, level: float) -> "Base":
        situation, turns, constant, sellers = np.split(weights, np.cumsum([SITUATION, HORIZON, 1]))
        return Base(situation, turns + constant + level, sellers)


@dataclass(frozen=True)
class MoveModel:
    fit: Regression | None  # of the features, the ties, and what is only held equal; None if the move never varied
    base: Base
    effects: Matrix  # in each row

    def unexplained(self, turns: Turns) -> Matrix:
        """Of a concession."""
        base = turns.situation @ self.base.situation + self.base.turns[turns.turn] + self.base.sellers[turns.seller]
        return np.asarray(turns.moves[:, CONCEDE] - base - self.effects)


@dataclass(frozen=True)
class Side:
    turns: Turns
    sizes: Mapping[str, int]  # of the groups of its features
    sellers: int
    belief: Belief

    def moves(self, concession: MoveModel | None = None) -> list[MoveModel]:
        """By move. What makes a side concede often makes it accept and stay, and concessions are far commoner."""
        concede = concession or self.concession()
        accept = self._rare_move(ACCEPT, [concede.effects])
        return [concede, accept, self._rare_move(WALK, [concede.effects, accept.effects])]

    def concession(self) -> MoveModel:
        fit, weights = self.concession_effects(), self.turns.weight * self.turns.offered.clip(0)
        effects, (design, prior) = self._effects(fit, []), self._base_design(0.3, 10)
        left = self.turns.moves[:, CONCEDE] - effects - FIRST_BASES[CONCEDE]
        base = np.linalg.solve(design.gram(weights) + np.diag(prior**-2), design.totals(weights * left))
        return MoveModel(fit, Base.of(np.asarray(base, float), FIRST_BASES[CONCEDE]), effects)

    def concession_effects(self) -> Regression | None:
        turns = self.turns.only(np.flatnonzero(self.turns.offered > 1e-6))
        if not len(made := turns.moves[:, CONCEDE]) or np.ptp(made) < 1e-9:
            return None
        groups = self.belief.concession.groups(self.sizes, [(SITUATION, Prior(1)), (turns.signs.shape[1], Prior(0.2))])
        return regress(self._sums(turns._replace(weight=turns.weight * turns.offered), [], made, 1), groups, 8)

    def clear_patterns(self, concession: MoveModel) -> Paths:
        """The orders of three emotions after which it gave way clearly more, or less, than the features explain."""
        turns = self.turns
        if concession.fit is None:
            return np.zeros(0, np.intp)
        left = centre(concession.unexplained(turns)[:, None], turns.strata, turns.weight)[:, 0]
        totals, counts = (np.bincount(turns.pattern, one)[1:] for one in (left * turns.weight**0.5, turns.weight))
        noise = (left @ left or 1) / max(freedom_of(turns.strata, turns.weight), 1)
        clarity = np.abs(totals) / np.sqrt((counts + 0.5) * noise)
        ranked = np.argsort(-clarity, kind="stable")[:MOST_PATTERNS]
        return np.asarray(1 + ranked[clarity[ranked] > CLEAR_PATTERN])

    def _rare_move(self, move: int, earlier: Sequence[Matrix]) -> MoveModel:
        """A logistic regression, by turns for the base and for the effects."""
        every = self.turns
        stayed = 1 - every.moves[:, WALK] * (move == ACCEPT)
        weights, did = every.weight * stayed, every.moves[:, move] / np.maximum(stayed, 1e-9)
        design, prior = self._base_design(0.7, 15 if move == ACCEPT else 1)
        fit, effects = None, np.zeros(len(did))
        base = logistic(design, did, weights, effects + FIRST_BASES[move], prior, np.zeros(len(prior)))
        for rounds_left in reversed(range(ROUNDS * bool(weights @ did > 1e-6))):
            chance = sigmoid(FIRST_BASES[move] + design @ base + effects).clip(1e-4, 1 - 1e-4)
            # Where the prices leave no doubt of the move, a turn says nothing of its emotion.
            telling = np.bincount(every.strata, np.abs(did - chance))[every.strata] > 0.02
            if not len(rows := np.flatnonzero(telling & (weights > 1e-6))):
                break
            turns, tied = every.only(rows)._replace(weight=weights[rows]), [one[rows] for one in earlier]
            fit = self._newton_step(turns, tied, did[rows], chance[rows], effects[rows], fit)
            step = self._effects(fit, earlier) - effects
            effects = effects + (step.clip(-MOST_STEP, MOST_STEP) if rounds_left else step)
            base = logistic(design, did, weights, effects + FIRST_BASES[move], prior, base)
        return MoveModel(fit, Base.of(base, FIRST_BASES[move] if len(did) else NEVER), effects)

    def _newton_step(
        self,
        turns: Turns,
        tied: Sequence[Matrix],
        did: Matrix,
        chance: Matrix,
        effects: Matrix,
        last: Regression | None,
    ) -> Regression:
        variance = chance * (1 - chance)
        sums = self._sums(turns, tied, effects + (did - chance) / variance, variance)
        seen = (centre((did - chance)[:, None], turns.strata, turns.weight) ** 2).sum()
        noise = float(
            np.clip((seen + 1) / (np.average(variance, weights=turns.weight) * sums.freedom + 1), LEAST_NOISE, 1)
        )
        more = [*((1, tie) for tie in TIES[: len(tied)]), (SITUATION, Prior(1)), (turns.signs.shape[1], Prior(0.3))]
        groups = [
            (size, one._replace(guess=one.guess / noise**0.5))
            for size, one in self.belief.rare.groups(self.sizes, more)
        ]
        return regress(sums, groups, 3, noise, last.sizes if last else None)

    def _sums(self, turns: Turns, tied: Sequence[Matrix], target: Matrix, precision: Matrix | float) -> Sums:
        rest = np.column_stack([*tied, turns.situation, turns.signs, target]).astype(np.float32)
        centred = centre(np.column_stack([turns.features, rest]), turns.strata, turns.weight * precision)
        return sums_of(
            centred, freedom_of(turns.strata, turns.weight), turns.seller, self.sellers, self.sizes["emotion"]
        )

    def _effects(self, fit: Regression | None, earlier: Sequence[Matrix]) -> Matrix:
        features, effects = self.turns.features, np.zeros(len(self.turns.turn))
        if fit:
            effects += features @ fit.mean[: features.shape[1]].astype(np.float32)
            effects += sum(tie * one for tie, one in zip(fit.mean[features.shape[1] :], earlier, strict=False))
        if fit and self.sellers > 1:
            effects += (features[:, : self.sizes["emotion"]] * fit.departures[self.turns.seller]).sum(axis=1)
        return effects

    def _base_design(self, levels: float, slopes: float) -> tuple[Design, Matrix]:
        """The columns of a `Base` and a constant, and their prior sizes. The first turn is unlike the rest."""
        turns, constant = self.turns, 3 * max(levels, slopes / 5)
        columns = np.column_stack([turns.situation, np.eye(HORIZON)[turns.turn], np.ones(len(turns.turn))])
        prior = np.repeat(
            [slopes, 5 * levels, 2 * levels, constant, levels], [SITUATION, 1, HORIZON - 1, 1, self.sellers]
        )
        return Design(columns, turns.seller, self.sellers), prior
