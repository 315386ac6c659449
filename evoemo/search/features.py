"""What an emotion's effect may depend on. Each feature has one weight in the posterior."""

from collections.abc import Sequence

import numpy as np

from evoemo.policy.cues import CUES
from evoemo.policy.policy import Schedule
from evoemo.search.operators import DECAY_BOUNDS, START_BOUNDS, Matrix, N

# Stored evidence is laid out in this order, so a change here is a change of format.
_SIZES: dict[str, int] = {
    "emotion": N,
    "transition": N * N,
    "repeat": 1,
    "echo": 1,
    **dict.fromkeys(CUES, N),
    "schedule": 3,
}
_ENDS = np.cumsum(list(_SIZES.values()))
GROUPS = {name: slice(end - size, end) for (name, size), end in zip(_SIZES.items(), _ENDS.tolist(), strict=True)}
COUNT = int(_ENDS[-1])

UNITS = np.eye(COUNT)
_SAME = np.eye(N)
# The features of showing an emotion, by [the one before last, the last, this one].
SHOWING: Matrix = (
    UNITS[GROUPS["emotion"]]
    + UNITS[GROUPS["transition"]].reshape(N, N, COUNT)
    + _SAME[None, :, :, None] * UNITS[GROUPS["repeat"]]
    + _SAME[:, None, :, None] * UNITS[GROUPS["echo"]]
)
# What a cue at full strength adds to them, by [cue, this emotion].
CUED: Matrix = np.array([UNITS[GROUPS[cue]] for cue in CUES])


def of_schedules(schedules: Sequence[Schedule]) -> Matrix:
    """The start, its square and the decay, each scaled to about ±1."""
    genes = np.array([(schedule.start, schedule.decay) for schedule in schedules])
    low, high = np.transpose([START_BOUNDS, DECAY_BOUNDS])
    start, decay = (2 * (genes - low) / (high - low) - 1).T
    return np.asarray(np.column_stack([start, start**2, decay]) @ UNITS[GROUPS["schedule"]])
