"""A model's liking for some wordings, measured once and shared by all negotiations."""

import threading

from evoemo.models.calls import Ask, Request

CALIBRATION = "calibration"  # its address in the journal


class Calibration:
    def __init__(self) -> None:
        self._scores: dict[Request, tuple[float, ...]] = {}
        self._locks: dict[Request, threading.Lock] = {}

    def scores(self, ask: Ask, request: Request) -> tuple[float, ...]:
        """Threads that need the same one wait for the first, so the number of calls doesn't depend on timing."""
        with self._locks.setdefault(request, threading.Lock()):
            if request not in self._scores:
                self._scores[request] = ask(CALIBRATION, request).scores
            return self._scores[request]
