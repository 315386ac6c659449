"""How far a run has come, for another thread to read and show."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from evoemo.errors import Stopped
from evoemo.models import CallBudget
from evoemo.text import one_line

GUESSED_CALLS = 12  # in a negotiation, until a stage has ended
LEAST_LEFT = 1 / 3  # of a negotiation that has not ended
GenerationCallback = Callable[[dict[str, Any]], object]


@dataclass
class Progress:
    stage: str = "starting"
    done: int = 0
    planned: int = 0
    budget: CallBudget | None = None
    on_generation: GenerationCallback | None = None
    _began: float = field(default_factory=time.monotonic)
    _done_before: int = 0
    _calls_before: int = 0
    _calls_each: float = GUESSED_CALLS

    def begin(self, budget: CallBudget, done: int, planned: int) -> None:
        self.budget, self.done, self.planned = budget, done, planned
        self._began, self._done_before, self._calls_before = time.monotonic(), done, budget.journal.spend.calls

    def stage_ended(self) -> None:
        if self.budget and self.done > self._done_before:
            self._calls_each = self.budget.asked / (self.done - self._done_before)

    def generation_ended(self, figures: dict[str, Any]) -> None:
        """Every figure is a number, as trackers need."""
        if not (self.on_generation and self.budget):
            return
        spend = self.budget.journal.spend
        figures = figures | {"negotiations": self.done, "calls": spend.calls, "dollars": spend.dollars}
        try:
            self.on_generation({name: value for name, value in figures.items() if value is not None})
        except Exception as error:
            cause = one_line(repr(error), 200)
            raise Stopped(
                f"on_generation failed after generation {figures['generation']} ({cause}). Mend it."
            ) from None

    @property
    def fraction(self) -> float:
        return self.done / max(self.planned, 1)

    def describe(self) -> list[str]:
        stage = re.sub(r"race-.*", "final race", self.stage).replace("holdout", "held-out scenarios")
        return [re.sub(r"-0*(?=\d)", " ", stage), f"{self.done:,}/{self.planned:,} negotiations"]

    def seconds_left(self) -> float | None:
        """Negotiations run side by side and end together, so calls show the pace much sooner than they do."""
        if self.budget is None:
            return None
        elapsed, ended = time.monotonic() - self._began, self.done - self._done_before
        if self.budget.asked:
            made = self.budget.journal.spend.calls - self._calls_before  # replays take no time
            each = min(self._calls_each, self.budget.asked / ended) if ended else self._calls_each
            left = (self.planned - self._done_before) * each - self.budget.asked
            unended = (self.planned - self.done) * each
            left = min(max(left, LEAST_LEFT * unended), unended)  # they may take more calls than was thought, or fewer
        else:
            made, left = ended, self.planned - self.done
        return max(left, 0) * elapsed / made if made >= 20 else None
