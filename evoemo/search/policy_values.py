"""What policies would earn if given weights were the truth, by dynamic programming over the turns of a negotiation.

A decision is the choice of an emotion, so decision 0 is that of the second turn. In the subscripts, n is a policy,
t a decision, p a pattern of cues, k a cue, and a, b and e three emotions in a row.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evoemo.search.features import Features
from evoemo.search.operators import Matrix

HORIZON = 10  # decisions
DISCOUNT = 0.8  # a later decision has less of the price left to win
DISCOUNTS: Matrix = DISCOUNT ** np.arange(HORIZON, dtype=float)
UNVISITED = 1e-3  # visits credited to every row, so that rows off a policy's path are judged too


@dataclass(frozen=True)
class Dynamics:
    """How negotiations tend to go, whichever policy plays them."""

    features: Features
    reach: Matrix  # [t]: the share that come to each decision
    patterns: Matrix  # [p, k]: the strengths of cues that occur together
    shares: Matrix  # [t, p]: how often each does

    @cached_property
    def survival(self) -> Matrix:
        """[t]: the chance that another decision follows."""
        return np.append(self.reach[1:] / self.reach[:-1], 0.0)


class PolicyValues:
    def __init__(self, logits: Matrix, shifts: Matrix, weights: Matrix, dynamics: Dynamics) -> None:
        """`logits` is [n, b, e], `shifts` [n, k, e] and `weights` [n, feature]. One policy may meet many weights."""
        from scipy.special import softmax

        self._dynamics = dynamics
        self._showing = np.tensordot(weights, dynamics.features.showing, (1, 3))  # [n, a, b, e]
        self.cued: Matrix = np.tensordot(weights, dynamics.features.cued, (1, 2))  # [n, k, e]
        self._usual = np.tensordot(dynamics.shares @ dynamics.patterns, self.cued, (1, 1))  # [t, n, e]
        if shifts.any():
            shifted = np.tensordot(dynamics.patterns, shifts, (1, 1))  # [p, n, e]
            chances = softmax(logits + shifted[:, :, None], axis=-1)
            self._moves = np.tensordot(dynamics.shares, chances, 1)  # [t, n, b, e]
            together = np.tensordot(dynamics.shares[:, None] * dynamics.patterns.T, chances, 1)
            from_cues = np.einsum("tknbe,nke->tnb", together, self.cued, optimize=True)
        else:
            self._moves = np.broadcast_to(softmax(logits, axis=-1), (HORIZON, *logits.shape))
            from_cues = (self._moves @ self._usual[..., None])[..., 0]
        showing = self._showing.transpose(0, 2, 1, 3) @ self._moves.transpose(1, 2, 3, 0)  # [n, b, a, t]
        now = showing.transpose(3, 0, 2, 1) + from_cues[:, :, None]
        # [t, n, a, b]: what is still to come, once decision t is reached
        self.ahead: Matrix = np.zeros((HORIZON + 1, *self._showing.shape[:3]))
        for t in reversed(range(HORIZON)):
            later = np.einsum("nbe,nbe->nb", self._moves[t], self.ahead[t + 1])
            self.ahead[t] = DISCOUNTS[t] * now[t] + dynamics.survival[t] * later[:, None]

    @property
    def total(self) -> Matrix:
        """[n]: of a whole negotiation, without the schedule's part."""
        first = self._dynamics.features.first
        return np.asarray(self._dynamics.reach[0] * self.ahead[0, :, first, first])

    def action_values(self, *, with_cues: bool) -> Matrix:
        """[n, b, e]: the value of going from b to e and of all that follows, over the turns that are spent in b."""
        dynamics = self._dynamics
        state = np.zeros_like(self.ahead[0])
        state[:, dynamics.features.first, dynamics.features.first] = 1
        total, weight = np.zeros_like(state), np.zeros_like(state[..., :1])
        for t in range(HORIZON):
            visits = dynamics.reach[t] * (state + UNVISITED)
            in_row = visits.sum(axis=1)[..., None]
            total += DISCOUNTS[t] * np.einsum("nab,nabe->nbe", visits, self._showing)
            total += in_row * (
                dynamics.survival[t] * self.ahead[t + 1] + with_cues * DISCOUNTS[t] * self._usual[t][:, None]
            )
            weight += DISCOUNTS[t] * in_row
            state = state.sum(axis=1)[..., None] * self._moves[t]
        return np.asarray(total / weight)
