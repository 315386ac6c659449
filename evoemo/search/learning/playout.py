"""What a path of emotions earns over a whole negotiation, found by playing it out under a fitted model.

The prices move by the expected concessions and some noise. Each move ends the negotiation with its chances of
accepting and of walking away, so a playout follows every ending at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import DEAL, ENDINGS, EvidenceTable
from evoemo.search.learning.features import HEAT, HORIZON, Paths, Rows
from evoemo.search.learning.regression import sigmoid
from evoemo.search.learning.responses import MoveModel
from evoemo.search.learning.turns import ACCEPT, CONCEDE, SITUATION, Turns, situation

EFFECTS = 7  # of a turn: on the three moves of the policy's side, on those of the other, and on the score directly
PLAYOUTS = 24  # over all sellers, but at least two for each
WILDEST = 4  # shares of the room. A model of a few absurd prices could otherwise overflow.
NEGLIGIBLE = 0.02  # a chance of getting this far


class Payoffs(NamedTuple):
    """[turn], with one more for the negotiations that outlast the model."""

    ending: Matrix  # for ending there in any way
    deal: Matrix  # more, for a deal
    savings: Matrix  # and more for each unit of its savings


@dataclass(frozen=True)
class Playouts:
    """The conditions of some negotiations, the same number for each seller. Each array starts with [playout]."""

    seller: Paths
    opening: Matrix
    cues: Matrix  # [playout, turn, cue]
    offsets: Matrix  # [playout, turn, side, move]: its bases but for the situation
    noise: Matrix  # [playout, turn, side], of a concession
    swell: Matrix  # [turn]: how the noise of the policy's side grows with its temperature
    slopes: Matrix  # [side, move, part of the situation], for all
    turns: int  # the most that any negotiation had
    late_deals: float  # the share of those that outlast them that end in a deal

    def play(self, effects: Rows, heat: Matrix, playouts: Paths, payoffs: Payoffs) -> Matrix:
        """[path, playout]. `effects` is [turn, effect, path, playout], and the next two start with [path or 1]."""
        shape, real = effects.shape[2:], effects.dtype
        first, gap, surplus, saved, slope = np.moveaxis(self.opening[playouts], -1, 0).astype(real)
        offsets = np.moveaxis(self.offsets[playouts], (0, 1), (-2, -1)).astype(real)
        noise = np.moveaxis(self.noise[playouts], (0, 1), (-2, -1)).astype(real)
        spread = (1 + self.swell * heat).T[..., None].astype(real)
        slopes, (ending, deal, savings) = self.slopes.astype(real), np.array(payoffs, real)
        met, total, *given = np.zeros((4, *shape), real)
        own_room, gap, saved, alive = first + met, gap + met, saved + slope * first, 1 + met
        parts = np.empty((SITUATION, *shape), real)
        lasting = np.diff(ending, prepend=real.type(0))  # what coming to a turn adds to the payoff for ending
        for turn in range(self.turns):
            total += alive * (effects[turn, -1] + lasting[turn])
            for side in range(2):
                room = surplus + gap - own_room if side else own_room
                for row, part in enumerate(situation(room, gap, met)):
                    parts[row] = part
                moves = (slopes[side] @ parts.reshape(SITUATION, -1)).reshape(3, *shape)
                moves += offsets[turn, side]
                moves += effects[turn, 3 * side : 3 * side + 3]
                accept, walk = sigmoid(moves[ACCEPT:])
                alive -= alive * walk
                alive -= (accepts := alive * accept)
                price = saved - slope * (own_room if side else own_room - gap)
                total += accepts * (deal[turn] + savings[turn] * np.minimum(np.maximum(price, 0), 1))
                met = moves[CONCEDE] + (noise[turn, 1] if side else noise[turn, 0] * spread[turn])
                met = np.minimum(np.maximum(met, -WILDEST), WILDEST)
                # A side may take back what it has given, but no more: the model has seen no price past an opening.
                step = np.maximum(np.minimum(np.minimum(met, 1) * np.maximum(room, 0), gap), -given[side])
                given[side] += step
                gap, own_room = gap - step, own_room if side else own_room - step
            if alive.mean() < NEGLIGIBLE:
                break
        price, turn = (saved - slope * (own_room - gap / 2)).clip(0, 1), turn + 1
        return np.asarray(
            total + alive * (lasting[turn] + self.late_deals * (deal[turn] + savings[turn] * price)), float
        )


def choose_playouts(table: EvidenceTable, sellers: int, sides: Sequence[tuple[Turns, Sequence[MoveModel]]]) -> Playouts:
    """They start as some of each seller's real negotiations did."""
    each, rng = max(PLAYOUTS // sellers, 2), np.random.default_rng(0)
    own = (np.flatnonzero(table.seller == seller) for seller in range(sellers))
    rows = np.concatenate([some[np.linspace(0, len(some) - 1, each).round().astype(int)] for some in own])
    offsets = [
        [move.base.turns[:, None] + move.base.sellers[table.seller[rows]] for move in moves] for _, moves in sides
    ]
    noise, swell = np.zeros((len(rows), HORIZON, len(sides))), np.zeros(HORIZON)
    for side, (turns, moves) in enumerate(sides):
        for stage in (range(1), range(1, HORIZON)):
            if (made := (turns.offered > 0.5) & np.isin(turns.turn, stage)).sum() < each:
                continue
            left, heat = moves[CONCEDE].unexplained(turns)[made], turns.features[made, HEAT.start]
            if side == 0:
                swell[stage] = _swell(left, heat)
                left = left / (1 + swell[stage[0]] * heat)
            levels = np.array([part.mean() for part in np.array_split(np.sort(left), each)]) - left.mean()
            for turn in stage:
                noise[:, turn, side] = rng.permuted(np.tile(levels, (sellers, 1)), axis=1).ravel()
    outlasted = np.nansum(table.moves[..., ENDINGS], axis=(1, 2, 3)) == 0
    return Playouts(
        seller=table.seller[rows],
        opening=table.opening[rows],
        cues=table.cues[rows],
        offsets=np.array(offsets).transpose(3, 2, 0, 1),
        noise=noise,
        swell=swell,
        slopes=np.array([[move.base.situation for move in moves] for _, moves in sides]),
        turns=int(min(table.length.max(), HORIZON)),
        late_deals=(table.results[outlasted, DEAL].sum() + 0.5) / (outlasted.sum() + 1),
    )


def _swell(noise: Matrix, heat: Rows) -> float:
    """The slope of the noise's size on the temperature, as a share of its size at the middle one."""
    size, spread = np.abs(noise), heat - heat.mean()
    slope = size @ spread / (spread @ spread + 4)
    return float(np.clip(slope / max(size.mean() - slope * heat.mean(), 1e-9), -0.8, 0.8))
