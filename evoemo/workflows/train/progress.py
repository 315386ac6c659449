"""How far a training run has come: the held-out negotiations before, the steps, and the held-out ones after."""

import time
from dataclasses import dataclass

from evoemo.evaluation.progress import Progress


@dataclass
class TrainingProgress(Progress):
    step: int = 0
    steps: int = 0
    _holdout_seconds: float = 0.0
    _pace: tuple[int, float] | None = None  # a step and its time, from which the pace is taken
    _last: float = 0.0  # when the latest step ended

    def training_began(self) -> None:
        self._last = now = time.monotonic()
        self._holdout_seconds, self._pace, self.stage = now - self._began, (self.step, now), "training"

    def step_ended(self, step: int) -> None:
        self.step, self._last = step, time.monotonic()

    @property
    def fraction(self) -> float:
        return self.step / max(self.steps, 1)

    def describe(self) -> list[str]:
        if self._pace and self.step < self.steps:
            return [f"step {self.step + 1}/{self.steps}", *super().describe()[1:]]
        return [f"held-out listings, {'after' if self._pace else 'before'} training", *super().describe()[1:]]

    def seconds_left(self) -> float | None:
        """The held-out negotiations are taken to last as long after training as they did before it."""
        if not self._pace or self.step == self._pace[0]:
            return None
        each = (self._last - self._pace[1]) / (self.step - self._pace[0])
        left = each * (self.steps - self.step) + self._holdout_seconds - (time.monotonic() - self._last)
        return left if left > 0 else None
