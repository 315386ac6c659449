"""What the effect of a turn's emotion may depend on. Each feature has one weight in a posterior."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoemo.policy import CUES, Schedule
from evoemo.search.breeding.operators import START_BOUNDS, Matrix

Paths = NDArray[np.intp]  # [..., turn]: the emotions shown, by their rows
Rows = NDArray[np.floating[Any]]  # in single precision, where speed matters
HORIZON = 12  # turns; later ones are left out
STAGES = 5  # an emotion's effect may change at each of this many turns, from the second
MEMORY = 3  # turns within which showing an emotion again is a repetition
HEAT = slice(-3, None)  # the features of the temperature
SIGNS = CUES[1:]  # the cues but `late`, which the stages stand for


class Features:
    def __init__(self, size: int) -> None:
        self.size = n = size
        # Evidence of format 3 is laid out in this order, so a new group goes at the end.
        sizes = {"emotion": n, "stage": STAGES * n, "transition": n * n, "previous": n, "earlier": n}
        sizes |= {"repeat": MEMORY, "repeated emotion": n, **{str(sign): n for sign in SIGNS}, "temperature": 2}
        sizes |= {"opening temperature": 1}
        ends = [*accumulate(sizes.values())]
        self.groups = {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}
        self.count, self.units = ends[-1], np.eye(ends[-1])

    def sizes(self, cued: bool) -> dict[str, int]:
        """Of each group, with or without those of the cues."""
        return {name: group.stop - group.start for name, group in self.groups.items() if cued or name not in SIGNS}

    def columns(self, cued: bool) -> Paths:
        return np.concatenate([np.arange(self.count)[self.groups[name]] for name in self.sizes(cued)])

    def of_emotions(self, paths: Paths, cues: Matrix, weights: Rows) -> Rows:
        """[..., turn, k]: each turn's features times each column of `weights`. `units` gives the features themselves.

        `cues` is [..., turn, cue], and may leave out leading axes.
        """
        n, turns = self.size, np.arange(paths.shape[-1])
        w = {name: weights[group] for name, group in self.groups.items()}
        staged = np.concatenate([w["emotion"], w["stage"]]).reshape(STAGES + 1, n, -1).cumsum(axis=0)
        total: Rows = staged[np.minimum(turns, STAGES), paths]
        pairs = w["transition"].reshape(n, n, -1) + w["previous"][:, None]
        total[..., 1:, :] += pairs[paths[..., :-1], paths[..., 1:]] + w["earlier"][paths[..., :-1]].cumsum(axis=-2)
        for lag in range(1, MEMORY + 1):
            again = (paths[..., lag:] == paths[..., :-lag])[..., None]
            total[..., lag:, :] += again * (w["repeat"][lag - 1] + w["repeated emotion"])[paths[..., lag:]]
        for column, sign in enumerate(SIGNS, 1):
            if cues[..., column].any():
                total += cues[..., column, None].astype(weights.dtype) * w[sign].take(paths, axis=0)
        return total

    def of_schedules(self, schedules: Sequence[Schedule]) -> Matrix:
        """[schedule, turn, feature] for `HEAT`: the temperature, scaled to about ±1, its square, and the opening's."""
        scaled = np.array([_temperatures(schedule) for schedule in schedules])
        return np.stack([scaled, scaled**2, scaled * (np.arange(HORIZON) == 0)], axis=-1)

    def patterns(self, paths: Paths) -> Paths:
        """[..., turn]: a number for the last three emotions. It is 0 in the first two turns."""
        numbers = np.zeros_like(paths)
        numbers[..., 2:] = 1 + (paths[..., :-2] * self.size + paths[..., 1:-1]) * self.size + paths[..., 2:]
        return numbers


@lru_cache(4096)
def _temperatures(schedule: Schedule) -> list[float]:
    low, high = START_BOUNDS
    return [2 * (schedule.at(turn) - low) / (high - low) - 1 for turn in range(HORIZON)]


features_of = cache(Features)
