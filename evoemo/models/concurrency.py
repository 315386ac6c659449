"""How many calls a server gets at once. One that queues them would let most time out before their turn."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from evoemo.errors import log
from evoemo.models.budget import CallBudget
from evoemo.models.calls import TransientError

QUICK, IN_TIME = 0.25, 0.6  # as shares of the timeout


class ConcurrencyLimiter:
    """Unlimited until a call times out. The limit then rises again while replies come in good time."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout = name, timeout
        self._lock = threading.Lock()
        self._queue: deque[threading.Condition] = deque()
        self._limit = math.inf
        self._in_flight = self._answered = 0
        self._told = False

    @contextmanager
    def slot(self, budget: CallBudget) -> Iterator[None]:
        with self._lock:
            self._queue.append(turn := threading.Condition(self._lock))
            try:
                while self._queue[0] is not turn or self._in_flight + 1 > self._limit:
                    budget.check()
                    turn.wait(0.2)
                budget.check()
                self._in_flight += 1
            finally:
                self._queue.remove(turn)
                self._wake_next()
            started, answered, beside = time.monotonic(), self._answered, self._in_flight
        try:
            yield
            self._on_reply((time.monotonic() - started) / self._timeout)
        except TransientError as failure:
            if failure.timed_out:
                self._on_timeout(self._answered - answered, max(beside, self._in_flight))
            raise
        finally:
            with self._lock:
                self._in_flight -= 1
                self._wake_next()

    def _on_reply(self, took: float) -> None:
        with self._lock:
            self._answered += 1
            if self._in_flight + 1 > self._limit:  # only a limit that is in use has been put to the test
                self._limit += 1 if took < QUICK else 1 / self._limit if took < IN_TIME else 0

    def _on_timeout(self, answered: int, in_flight: int) -> None:
        """The server gave `answered` replies in one timeout. With half as many in flight, each waits half of one."""
        with self._lock:
            if answered >= 2 * in_flight:  # then no queue was the cause
                return
            self._limit = min(self._limit, max((answered or in_flight) // 2, 1))
            news, self._told = in_flight > 1 and not self._told, self._told or in_flight > 1
        if news:
            log.warning(
                "Calls to %s time out, with %d in flight. It seems to queue them, so it gets %d at once now, and more "
                "as it keeps up. To avoid this, lower limits.workers or raise limits.timeout.",
                *(self._name, in_flight, self._limit),
            )

    def _wake_next(self) -> None:
        if self._queue:
            self._queue[0].notify()
