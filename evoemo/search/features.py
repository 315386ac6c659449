"""What an emotion's effect may depend on. Each feature has one weight in the posterior."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from evoemo.policy import CUES, Schedule, neutral_state
from evoemo.search.operators import DECAY_BOUNDS, START_BOUNDS, Matrix


class Features:
    def __init__(self, states: tuple[str, ...]) -> None:
        self.states, self.first, n = states, states.index(neutral_state(states)), len(states)
        # Stored evidence is laid out in this order, so a change here is a change of format.
        sizes = {"emotion": n, "transition": n * n, "repeat": 1, "echo": 1} | dict.fromkeys(CUES, n) | {"schedule": 3}
        ends = [*accumulate(sizes.values())]
        self.groups = {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}
        self.count, self.units, self.lower = ends[-1], np.eye(ends[-1]), np.tril_indices(ends[-1])
        unit, same = {name: self.units[group] for name, group in self.groups.items()}, np.eye(n)
        # The features of showing an emotion, by [the one before last, the last, this one].
        self.showing: Matrix = unit["emotion"] + unit["transition"].reshape(n, n, -1)
        self.showing = self.showing + same[None, :, :, None] * unit["repeat"] + same[:, None, :, None] * unit["echo"]
        # What a cue at full strength adds to them, by [cue, this emotion].
        self.cued: Matrix = np.array([unit[cue] for cue in CUES])

    def of_schedules(self, schedules: Sequence[Schedule]) -> Matrix:
        """The start, its square and the decay, each scaled to about ±1."""
        genes = np.array([(schedule.start, schedule.decay) for schedule in schedules])
        low, high = np.transpose([START_BOUNDS, DECAY_BOUNDS])
        start, decay = (2 * (genes - low) / (high - low) - 1).T
        return np.asarray(np.column_stack([start, start**2, decay]) @ self.units[self.groups["schedule"]])


features_of = cache(Features)
