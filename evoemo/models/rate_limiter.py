"""A model's limits of requests and tokens a minute."""

import threading
import time
from collections.abc import Sequence

from pyrate_limiter import InMemoryBucket, Rate, RateItem

from evoemo.errors import Stopped
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Request
from evoemo.models.settings import ModelSettings

WINDOW_MS = 61_000  # a second more than the provider's minute, since requests don't arrive as evenly as they leave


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
