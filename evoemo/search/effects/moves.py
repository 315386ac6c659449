"""What each emotion does to the other side's next move, apart from what it does to the move of its own side.

These figures are for people to read, so they use no prior. Each is a least-squares fit among the same turns of a case,
with the prices held equal, and its error is taken across cases.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from evoemo.negotiation import Transcript
from evoemo.negotiation.responses import MOVES, Exchange, Response, turns_in
from evoemo.search.breeding.operators import Matrix
from evoemo.search.effects.rewards import Effect
from evoemo.search.learning.features import HORIZON
from evoemo.search.learning.regression import centre, freedom_of
from evoemo.settings import Settings
from evoemo.stats.significance import ALPHA, critical_t

LATER = "concede later"  # in each later turn, for each time that the emotion was shown
FEWEST_CASES = 5
FEWEST_SHOWN = 2.0  # an emotion's turns, counting only as far as other emotions were shown beside it
MOST_CLUSTERS = 200  # of cases, which bounds the memory
RIDGE = 1e-4  # only to make the fit unique
BySide = dict[str, tuple[Effect, ...]]  # by move; what never varied or was hardly shown is left out


class MoveEffects(Settings):
    """Against a random emotion. A concession is a share of the room left, and the other moves are chances."""

    negotiations: int
    other: BySide
    own: BySide
    by_seller: dict[str, BySide] = {}  # like `other`, if there are several


def estimate_move_effects(generations: Iterable[Iterable[Transcript]], states: Sequence[str]) -> MoveEffects:
    together, apart = _Clusters(states), defaultdict[str, _Clusters](lambda: _Clusters(states))
    for generation in generations:
        by_case: dict[str, list[Transcript]] = {}
        for one in generation:
            if one.outcome != "void":
                by_case.setdefault(one.id.rpartition("/")[2], []).append(one)
        for played in by_case.values():
            rows = np.array([row for one in played for row in _rows(one, states)]).reshape(-1, 2 + together.columns)
            sums, freedom = _case_sums(rows)
            for clusters in (together, apart[played[0].seller]):
                clusters.add(sums, freedom, len(played))
    by_seller = {name: own.fit(1, len(apart)) for name, own in apart.items()} if len(apart) > 1 else {}
    return MoveEffects(
        negotiations=together.negotiations, own=together.fit(0), other=together.fit(1), by_seller=by_seller
    )


def _case_sums(rows: Matrix) -> tuple[Matrix, Matrix]:
    """By side: the products of its centred rows, and their degrees of freedom."""
    sums, freedom = [], []
    for side in range(len(Exchange._fields)):
        own = rows[rows[:, 0] == side]
        turns, ones = own[:, 1].astype(np.intp), np.ones(len(own))
        table = centre(own[:, 2:], turns, ones)
        sums.append(table.T @ table)
        freedom.append(freedom_of(turns, ones))
    return np.array(sums), np.array(freedom)


class _Clusters:
    """The sums of each side's rows, case by case."""

    def __init__(self, states: Sequence[str]) -> None:
        self._states, self.columns = states, 2 * (len(states) + len(Response().situation)) + len(MOVES)
        self._sums: list[Matrix] = []
        self._freedom, self._cases, self.negotiations = np.zeros(len(Exchange._fields)), 0, 0

    def add(self, sums: Matrix, freedom: Matrix, negotiations: int) -> None:
        if self._cases < MOST_CLUSTERS:
            self._sums.append(np.zeros_like(sums))
        self._sums[self._cases % MOST_CLUSTERS] += sums
        self._freedom += freedom
        self._cases, self.negotiations = self._cases + 1, self.negotiations + negotiations

    def fit(self, side: int, sellers: int = 1) -> BySide:
        return _fit(np.array(self._sums)[:, side], self._freedom[side], self._states, sellers) if self._sums else {}


def _rows(transcript: Transcript, states: Sequence[str]) -> Iterator[tuple[float, ...]]:
    """The side and the turn. Then the emotion, the counts of earlier ones, the situation and the move."""
    earlier, shown = [0.0] * len(states), transcript.emotions_of(transcript.role)[:HORIZON]
    for number, (turn, emotion) in enumerate(zip(turns_in(transcript), shown, strict=False)):
        now = [float(state == emotion) for state in states]
        for side, response in enumerate(turn):
            if response:
                # An opening offer is unlike a later concession, so the first turn's prices get their own weights.
                prices = (x * first for first in (number == 0, number > 0) for x in response.situation)
                yield side, number, *now, *earlier, *prices, *response[: len(MOVES)]
        earlier = [before + more for before, more in zip(earlier, now, strict=True)]


def _fit(clusters: Matrix, freedom: float, states: Sequence[str], sellers: int) -> BySide:
    """The error is the larger of two. The jackknife's allows for shared noise, and the textbook one for rare moves."""
    clusters, n = clusters[clusters.any(axis=(1, 2))], len(states)
    total, k, count = clusters.sum(axis=0), clusters.shape[1] - len(MOVES), len(clusters)
    if count < FEWEST_CASES or freedom <= k:
        return {}
    inverse, others = np.linalg.inv(total[:k, :k] + RIDGE * np.eye(k)), total - clusters
    weights = inverse @ total[:k, k:]
    without = np.linalg.solve(others[:, :k, :k] + RIDGE * np.eye(k), others[:, :k, k:])
    noise = np.diag(total[k:, k:] - weights.T @ total[:k, k:]).clip(0) / (freedom - k)
    plain, bar = critical_t(ALPHA, count - 1), critical_t(ALPHA / 2 / (2 * n * sellers * (len(MOVES) + 1)), count - 1)
    effects = {}
    for name, first, move in [*((name, 0, move) for move, name in enumerate(MOVES)), (LATER, n, 0)]:
        known = np.flatnonzero(np.diag(total)[first : first + n] >= FEWEST_SHOWN)
        if len(known) < 2 or total[k + move, k + move] < 1e-9:
            continue
        contrasts = np.eye(k)[first + known] - np.eye(k)[first + known].mean(axis=0)
        jackknife = (count - 1) / count * (((without - weights)[..., move] @ contrasts.T) ** 2).sum(axis=0)
        errors = np.sqrt(np.maximum(jackknife, noise[move] * np.diag(contrasts @ inverse @ contrasts.T)))
        effects[name] = tuple(
            Effect(emotion=states[row], effect=x, low=x - plain * e, high=x + plain * e, clear=abs(x) > bar * e + 1e-6)
            for row, x, e in zip(known.tolist(), (contrasts @ weights[:, move]).tolist(), errors.tolist(), strict=True)
            if plain * e < 1  # or it would span all that is possible
        )
    return {name: found for name, found in effects.items() if found}
