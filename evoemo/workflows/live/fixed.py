"""A policy that never changes, behind a live study's calls. It stores nothing."""

import secrets
import threading
from collections import OrderedDict
from typing import Any

from evoemo.policy import Policy
from evoemo.policy.policy import Mood, check_observed
from evoemo.seeds import derive
from evoemo.workflows.live.moods import LiveTurn, UnknownConversation, is_repeated
from evoemo.workflows.live.settings import checked_id, checked_number

MOST_OPEN = 100_000  # conversations. Past that, the one that has waited longest is forgotten.


class FixedPolicy:
    keeps_reports = False

    def __init__(self, policy: Policy) -> None:
        self.best, self._seed, self._lock = policy, secrets.randbits(31), threading.Lock()
        self._open: OrderedDict[str, tuple[int, Mood]] = OrderedDict()

    def first_turn(self, id: object, listed_price: object = None, group: object = None) -> LiveTurn:
        name, price = checked_id(id), checked_number(listed_price, "listed_price")
        with self._lock:
            found = self._open.setdefault(name, (1, self.best.start(derive(self._seed, name), listed_price=price)))
            if len(self._open) > MOST_OPEN:
                self._open.popitem(last=False)
            return LiveTurn.of(name, *found)

    def next_turn(self, id: object, turn: int | None, observed: dict[str, Any]) -> LiveTurn:
        check_observed(self.best.role, observed)
        with self._lock:
            if (name := checked_id(id)) not in self._open:
                raise UnknownConversation(name)
            latest, mood = self._open[name]
            if not is_repeated(turn, latest):
                mood.advance(**observed)
                self._open[name] = latest + 1, mood
            self._open.move_to_end(name)
            return LiveTurn.of(name, *self._open[name])

    def finish(self, id: object, reward: float) -> None:
        with self._lock:
            self._open.pop(checked_id(id), None)

    def summary(self) -> dict[str, Any]:
        return {"status": "fixed", "best": self.best.summary()}
