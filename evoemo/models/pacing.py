"""How many calls a model gets: in a minute, and at once."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyrate_limiter import InMemoryBucket, Rate, RateItem

from evoemo.errors import Stopped, log
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Request, TransientError
from evoemo.models.settings import ModelSettings

WINDOW_MS = 61_000  # a second more than the provider's minute, since requests don't arrive as evenly as they leave
QUICK, IN_TIME = 0.25, 0.6  # as shares of the timeout


class RateLimiter:
    """Keeps to one model's requests and tokens per minute."""

    def __init__(self, sharers: Sequence[ModelSettings], processes: int = 1) -> None:
        """The strictest limit that any sharer gives holds for all, and `processes` share it equally."""
        requests, tokens = (
            min((max(limit // processes, 1) for limit in limits if limit), default=None)
            for limits in zip(*((one.requests_per_minute, one.tokens_per_minute) for one in sharers), strict=True)
        )
        self._lock = threading.Lock()
        self._tokens = tokens
        self._buckets = [InMemoryBucket([Rate(limit, WINDOW_MS)]) if limit else None for limit in (requests, tokens)]

    def wait(self, budget: CallBudget, request: Request) -> None:
        # Providers charge a request its whole token limit until it is answered.
        tokens = request.most_input_tokens() // 3 + request.max_tokens
        if self._tokens and tokens > self._tokens:
            raise Stopped(
                f"One request needs about {tokens:,} tokens, and tokens_per_minute is {self._tokens:,}. "
                "Raise it, or lower max_tokens."
            )
        for bucket, weight in zip(self._buckets, (1, tokens), strict=True):
            while bucket and not self._take(bucket, weight):
                budget.sleep(0.1)

    def _take(self, bucket: InMemoryBucket, weight: int) -> bool:
        with self._lock:
            now = int(time.monotonic() * 1000)
            bucket.leak(now)
            return bool(bucket.put(RateItem("", now, weight)))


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
