"""What all calls of one run share: the journal, the dollar cap, the worker slots and the signal to stop."""

import threading
from bisect import insort
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter

from evoemo.errors import Stopped
from evoemo.models.calls import Request
from evoemo.models.journal import Entry, Journal
from evoemo.text import spend

Sized = tuple[Request, float]  # with its token limit, and the most that it can cost


class CapReached(Stopped):
    def __init__(self, cap: float, journal: Journal, needed: float) -> None:
        unanswered = journal.spend.unconfirmed
        super().__init__(
            f"The cap of {spend(cap)} is reached: {spend(journal.spend.priced)} is spent, "
            + (f"calls that were never answered may have cost {spend(unanswered)}, " if unanswered > 1e-9 else "")
            + f"and the next call could cost {spend(needed)}. "
            + f"Raise it with --set limits.dollars={float(f'{2 * max(cap, journal.committed(), needed):.2g}'):g}."
        )
        self.needed = needed


class CallBudget:
    def __init__(self, journal: Journal, cap: float | None, workers: int, *, person_waits: bool = False) -> None:
        self.journal = journal
        self.cap = cap
        self.person_waits = person_waits  # then no call is held up by a model's first, which may hang
        self.asked = 0  # replays included
        self.distinct: set[tuple[str, str]] | None = None  # those calls, where they are kept
        self.reason: Stopped | None = None
        self._stop = threading.Event()
        self._workers = workers
        self._in_flight = 0
        self._lock = threading.Lock()
        self._idle = threading.Condition(self._lock)
        self._queue: list[tuple[int, threading.Condition]] = []  # by rank, and then by arrival

    def count(self, address: str, digest: str) -> None:
        self.asked += 1
        if self.distinct is not None:
            self.distinct.add((address, digest))

    def stop(self, reason: Stopped) -> None:
        with self._lock:
            self.reason = self.reason or reason
            self._stop.set()
            for _, waiter in self._queue:
                waiter.notify()

    def check(self) -> None:
        if self.reason:
            raise self.reason

    def sleep(self, seconds: float) -> None:
        self._stop.wait(seconds)
        self.check()

    def settle(self, seconds: float) -> None:
        """Give the calls in flight this long to reach the journal."""
        with self._lock:
            self._idle.wait_for(lambda: not self._in_flight, seconds)

    @contextmanager
    def call(self, address: str, digest: str, size: Callable[[], Sized], rank: int) -> Iterator[Sized]:
        """Wait for a free worker, and for room under the cap even if every call in flight costs its worst.

        `size` is asked when the call's turn has come, since the replies before it can change the answer. The lowest
        `rank` goes first.
        """
        with self._lock:
            insort(self._queue, (rank, turn := threading.Condition(self._lock)), key=itemgetter(0))
            try:
                while not (self._queue[0][1] is turn and (sized := self._admit(size))):
                    self.check()
                    turn.wait()
                self.check()
                if sized[1]:
                    self.journal.add(Entry("sent", address, digest, sized[1]))
                self._in_flight += 1
            finally:
                self._queue.remove((rank, turn))
                self._wake_next()
        try:
            yield sized
        finally:
            with self._lock:
                self._in_flight -= 1
                self._wake_next()
                self._idle.notify_all()

    def _admit(self, size: Callable[[], Sized]) -> Sized | None:
        if self._in_flight >= self._workers:
            return None
        request, worst_cost = size()
        if self.cap is not None and worst_cost and self.journal.committed() + worst_cost > self.cap:
            if not self._in_flight:
                raise CapReached(self.cap, self.journal, worst_cost)
            return None
        return request, worst_cost

    def _wake_next(self) -> None:
        if self._queue:
            self._queue[0][1].notify()
