"""All negotiations so far, as the sufficient statistics of a few linear regressions. Its size never grows.

Negotiations are compared only within a case, and turns only with the same turn of their case. That takes out the
listing, the seller and any noise that policies share.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat

from evoemo.negotiation.responses import MOVES, Exchange, Response
from evoemo.policy import CUES, EMOTIONS, Cues, Policy, States, lateness
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import HORIZON, SIGNS, Features, features_of
from evoemo.search.record import DEAL_TERMS, Record
from evoemo.settings import Settings

SCORES = ("reward", "honesty")
SITUATION = len(Response().situation) + len(SIGNS)
RESULT = 3 + DEAL_TERMS
GUESSED_SURVIVAL = 0.8  # one imagined negotiation stands in until there are real ones
KEPT_CUES = 32  # negotiations
AT_ONCE = 500  # negotiations, which bounds the memory
_CueRows = Annotated[tuple[Cues, ...], Field(max_length=HORIZON)]


def centre(table: Matrix, groups: Matrix, weights: Matrix) -> tuple[Matrix, float]:
    """The rows for weighted least squares, each less the mean of its group, and the degrees of freedom left."""
    names, group = np.unique(groups, return_inverse=True)
    totals = np.zeros((len(names), table.shape[1]))
    np.add.at(totals, group, weights[:, None] * table)
    centred = table - totals[group] / np.bincount(group, weights)[group, None]
    centred[np.abs(centred) <= 1e-12 * np.abs(table)] = 0  # what is left of equal values is only rounding
    return np.sqrt(weights)[:, None] * centred, max(weights.sum() - len(names), 0.0)


def _shares(histories: Sequence[Hashable]) -> Matrix:
    """Under one seed, the same emotions can give the same negotiation. So rows with one history count once in all."""
    counts = Counter(histories)
    return np.array([1 / counts[history] for history in histories])


class Sums(Settings):
    """ZᵀZ for a table Z whose groups of rows were each centred."""

    freedom: NonNegativeFloat = 0  # rows, less one for each group
    products: tuple[float, ...] = ()  # the lower triangle; none before the first row

    def matrix(self, columns: int) -> Matrix:
        matrix = np.zeros((columns, columns))
        if self.products:
            lower = np.tril_indices(columns)
            matrix[lower] = matrix.T[lower] = np.array(self.products)
        return matrix

    def add(self, table: Matrix, groups: Matrix, weights: Matrix) -> "Sums":
        centred, freedom = centre(table, groups, weights)
        products = (self.matrix(table.shape[1]) + centred.T @ centred)[np.tril_indices(table.shape[1])]
        return Sums.model_construct(freedom=self.freedom + freedom, products=(*products.tolist(),))

    def scale(self, weight: float) -> "Sums":
        return Sums(freedom=weight * self.freedom, products=tuple(weight * value for value in self.products))


class Evidence(Settings):
    states: States = EMOTIONS
    negotiations: NonNegativeFloat = 0
    # A row for each turn: its features, the situation, the move that was made, and the negotiation's result.
    own: Sums = Sums()
    other: Sums = Sums()
    final: Sums = Sums()  # a row for each negotiation: the sum of its turns' features, its result and its scores
    reached: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=HORIZON, max_length=HORIZON)] = (0,) * HORIZON
    cues: tuple[_CueRows, ...] = ()  # of some of the latest negotiations

    def model_post_init(self, _: object) -> None:
        for sums, columns in (
            (self.own, self.turn_columns),
            (self.other, self.turn_columns),
            (self.final, self.columns),
        ):
            if len(sums.products) not in (0, math.comb(columns + 1, 2)):
                raise ValueError("has the wrong size.")

    @property
    def features(self) -> Features:
        return features_of(len(self.states))

    @property
    def columns(self) -> int:
        return self.features.count + RESULT + len(SCORES)

    @property
    def turn_columns(self) -> int:
        return self.features.count + SITUATION + len(MOVES) + RESULT

    @property
    def reach(self) -> Matrix:
        """[turn]: the share of negotiations that come to it."""
        return np.asarray((self.reached + GUESSED_SURVIVAL ** np.arange(HORIZON)) / (self.negotiations + 1))

    def scale(self, weight: float) -> "Evidence":
        """As if it came from `weight` times as many negotiations."""
        sums = {name: getattr(self, name).scale(weight) for name in ("own", "other", "final")}
        counts = {"negotiations": weight * self.negotiations, "reached": tuple(weight * one for one in self.reached)}
        return self.model_copy(update=sums | counts)


def cue_table(negotiations: Sequence[Sequence[Cues]]) -> Matrix:
    """[negotiation, turn, cue]. The first turn has none, and a negotiation's last cues stand for any later turn's."""
    table = np.zeros((len(negotiations), HORIZON, len(CUES)))
    for row, cues in zip(table, negotiations, strict=True):
        if cues := cues[: HORIZON - 1]:
            row[1:] = cues[-1]
            row[1 : len(cues) + 1] = cues
    table[:, 1:, 0] = [lateness(turn) for turn in range(2, HORIZON + 1)]
    return table


def add_evidence(evidence: Evidence, policies: Sequence[Policy], records: Sequence[Record]) -> Evidence:
    """With one more generation."""
    by_id, cases, batch = {policy.id: policy for policy in policies}, defaultdict(list), []
    for record in sorted(records, key=lambda one: (one.case, one.policy)):
        cases[record.case].append(record)
    for number, own in enumerate(cases.values(), 1):
        batch += own
        if len(batch) >= AT_ONCE or number == len(cases):
            evidence, batch = _add_cases(evidence, [by_id[one.policy] for one in batch], batch), []
    return evidence


def _add_cases(evidence: Evidence, policies: Sequence[Policy], records: Sequence[Record]) -> Evidence:
    features, cues = evidence.features, cue_table([one.cues for one in records])
    shown = [_shown(policy, record) for policy, record in zip(policies, records, strict=True)]
    paths = np.array([path + [0] * (HORIZON - len(path)) for path in shown])
    played = np.arange(HORIZON) < np.array([len(path) for path in shown])[:, None]
    rows = features.of_emotions(paths, cues, features.units)
    rows += features.of_schedules([policy.schedule for policy in policies])
    results, cases = np.array([_result(one) for one in records]), np.array([one.case for one in records])

    sums = {}
    for place, side in enumerate(Exchange._fields):
        moves = [
            (n, t, *response.situation, *cues[n, t, 1:], *response[: len(MOVES)])
            for n, record in enumerate(records)
            for t, turn in enumerate(_turns(record)[:HORIZON])
            if (response := turn[place])
        ]
        if moves:
            table = np.array(moves)
            n, t = table[:, :2].T.astype(int)
            shares = _shares([(cases[row], *shown[row][: turn + 1]) for row, turn in zip(n, t, strict=True)])
            table = np.column_stack([rows[n, t], table[:, 2:], results[n]])
            sums[side] = getattr(evidence, side).add(table, cases[n] * HORIZON + t, shares)
    scores = np.array([[(one.scores or {}).get(name, np.nan) for name in SCORES] for one in records])
    scored = _fill_voids(scores, results, cases)
    table = np.column_stack([(rows * played[..., None]).sum(axis=1), results, scores])
    shares = _shares([(case, *path) for case, path in zip(cases, shown, strict=True)])
    sums["final"] = evidence.final.add(table[scored], cases[scored], shares[scored])

    latest = [one.cues[:HORIZON] for one in records if one.cues]
    kept = (*latest[:: 1 + len(latest) // KEPT_CUES], *evidence.cues)[:KEPT_CUES]
    counts = {"reached": (*(evidence.reached + played.sum(axis=0)).tolist(),), "cues": kept}
    return evidence.model_copy(update=sums | counts | {"negotiations": evidence.negotiations + len(records)})


def _shown(policy: Policy, record: Record) -> list[int]:
    """A void lacks the move that failed, whose emotion may be the cause. The policy's likeliest stands in."""
    path = [policy.states.index(emotion) for emotion in record.emotions[:HORIZON] if emotion]
    if not record.scores:
        path.append(int(np.argmax(policy.transitions[path[-1]])) if path else policy.opening)
    return path[:HORIZON]


def _turns(record: Record) -> Sequence[Exchange]:
    """Of a game without prices, we know only when it ended."""
    if not record.scores:
        return ()
    last = len(record.emotions)
    return record.turns or [Exchange(Response(walk=turn == last), None) for turn in range(1, last + 1)]


def _result(record: Record) -> tuple[float, ...]:
    turns = max(len(record.emotions), 1)
    return 1 / turns, math.log(turns), turns / HORIZON, *record.deal


def _fill_voids(scores: Matrix, results: Matrix, cases: Matrix) -> NDArray[np.bool_]:
    """Leaving voids out would flatter an emotion that causes them, so each gets its case's worst scores.

    It also gets its case's mean result, so that only its emotions can explain the loss. Returns the rows to keep.
    """
    void = np.isnan(scores[:, 0])
    kept = np.isin(cases, cases[~void])
    for case in np.unique(cases[kept & np.isnan(scores).any(axis=1)]):
        own = cases == case
        scores[own] = np.where(np.isnan(scores[own]), np.nan_to_num(np.fmin.reduce(scores[own])), scores[own])
        results[own & void] = results[own & ~void].mean(axis=0)
    return np.asarray(kept)
