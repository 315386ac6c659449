"""The most that trading could gain, and each seat's surplus against it."""

from collections.abc import Sequence

import numpy as np

from evoemo.games.chips.rules import EACH, SEATS, Board, Chips


def optimum(values: Sequence[Chips]) -> float:
    """In cents: the greatest total gain that conserves chips and leaves nobody worse off. Chips may be split."""
    from scipy.linalg import block_diag
    from scipy.optimize import linprog

    worth = np.array([list(own.values()) for own in values], dtype=float)
    colours = worth.shape[1]
    best = linprog(
        -worth.ravel(),
        A_ub=-block_diag(*worth),
        b_ub=-EACH * worth.sum(axis=1),
        A_eq=np.tile(np.eye(colours), SEATS),
        b_eq=np.full(colours, SEATS * EACH),
    )
    return round(-float(best.fun or 0) - EACH * float(worth.sum()), 6)


def scaled_surplus(board: Board) -> list[float]:
    """Each seat's gain over a third of the optimum, so that their mean is the group's share of it."""
    third = optimum(board.values) / SEATS
    return [board.surplus(seat) / third for seat in range(SEATS)]
