"""One side's moves, as the rows of its regressions."""

from typing import NamedTuple

import numpy as np

from evoemo.negotiation.responses import LEAST_ROOM, Response
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import EvidenceTable
from evoemo.search.learning.features import HORIZON, SIGNS, Features, Paths, Rows
from evoemo.search.learning.regression import without_copies

CONCEDE, ACCEPT, WALK = range(3)
SITUATION = 6


def situation(room: Rows, gap: Rows, met: Rows) -> list[Rows]:
    """Accepting grows likely only as the gap closes, and as it becomes a small part of the room."""
    need = np.minimum(gap / np.maximum(room, LEAST_ROOM), 2)
    return [room, gap, LEAST_ROOM / (np.abs(gap) + LEAST_ROOM), need, room >= gap - 1e-6, met]


class Turns(NamedTuple):
    case: Paths
    turn: Paths
    seller: Paths
    weight: Matrix
    pattern: Paths
    wording: Paths
    moves: Matrix  # [row, move]
    situation: Matrix
    signs: Matrix  # the cues, if they are heeded
    features: Rows

    @staticmethod
    def of(table: EvidenceTable, features: Features, side: int, cued: bool) -> "Turns":
        n, turn = np.nonzero(table.shown)
        made = np.flatnonzero(~np.isnan(table.moves[n, turn, side, 0]))
        n, turn = n[made], turn[made]
        did = dict(zip(Response._fields, table.moves[n, turn, side].T, strict=True))
        return Turns(
            table.case[n],
            turn,
            table.seller[n],
            without_copies(table.weight[n], did["concede"], table.case[n] * HORIZON + turn, table.histories[n, turn]),
            features.patterns(table.paths)[n, turn],
            table.wording[n, turn],
            np.column_stack([did["concede"], did["accept"], did["walk"]]),
            np.column_stack(situation(did["room"], did["gap"], did["met"])),
            table.cues[n, turn, 1 : 1 + len(SIGNS) * cued],
            table.features.take(made, axis=0).take(features.columns(cued), axis=1),
        )

    def only(self, rows: Paths) -> "Turns":
        return Turns._make(column[rows] for column in self)

    def with_wordings(self, inheritance: Matrix) -> "Turns":
        """Each of its columns is one more feature."""
        if not inheritance.size:
            return self
        return self._replace(features=np.column_stack([self.features, inheritance.astype(np.float32)[self.wording]]))

    def with_patterns(self, patterns: Paths) -> "Turns":
        """Each is one more feature."""
        return self._replace(features=np.column_stack([self.features, self.pattern[:, None] == patterns]))

    @property
    def strata(self) -> Paths:
        """Equal for the rows that are compared: the same turn of one case."""
        return self.case * HORIZON + self.turn

    @property
    def offered(self) -> Matrix:
        """1 for an offer. A probe's rows have chances."""
        return np.asarray(1 - self.moves[:, ACCEPT] - self.moves[:, WALK])
