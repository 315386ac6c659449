import time

import pytest

from evoemo.evaluation.progress import GUESSED_CALLS, Progress
from evoemo.models.budget import CallBudget
from evoemo.models.journal import Journal


def test_time_is_left_until_the_last_negotiation_ends_however_many_calls_they_take():
    budget, progress = CallBudget(Journal(), None, 1), Progress()
    progress.begin(budget, 0, 10)
    budget.asked = budget.journal.spend.calls = 30 * GUESSED_CALLS
    progress.done = 9
    assert progress.seconds_left() > 0
    progress.done = 10
    assert progress.seconds_left() == 0


def test_short_negotiations_shorten_the_estimate_within_a_stage(monkeypatch):
    budget, progress = CallBudget(Journal(), None, 1), Progress()
    progress.begin(budget, 0, 500)
    budget.asked = budget.journal.spend.calls = 400
    progress.done = 100
    later = time.monotonic() + 600
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert progress.seconds_left() == pytest.approx(4 * 600, rel=0.01)
