"""The way to one model: replay from the journal, or else wait, reserve, call, retry and journal."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from pyrate_limiter import InMemoryBucket, Rate, RateItem
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_random_exponential

from evoemo.errors import Stopped, Void, log
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Model, Reply, Request, TransientError
from evoemo.models.journal import Entry
from evoemo.models.settings import DEFAULT_MAX_TOKENS, ModelSettings

WINDOW_MS = 61_000  # a second more than the provider's minute, since requests don't arrive as evenly as they leave
_BACKOFF = wait_random_exponential(multiplier=0.25, max=30)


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


class ModelClient:
    def __init__(self, model: Model, given: ModelSettings, identity: str, limiter: RateLimiter, outage: float) -> None:
        self.model, self._settings, self._identity = model, given, identity
        self._limiter, self._outage = limiter, outage
        self._failing_since: float | None = None
        self._warned_at = -float("inf")
        self._answered = False
        self._first_call = threading.Lock()

    def ask(self, budget: CallBudget, address: str, request: Request) -> Reply:
        budget.check()
        budget.asked += 1
        if not request.max_tokens:
            request = replace(request, max_tokens=self._settings.max_tokens or DEFAULT_MAX_TOKENS)
        digest = request.digest(self._identity)
        reply = budget.journal.replay(address, digest)
        if reply is None:
            retrying = Retrying(retry=retry_if_exception_type(TransientError), wait=self._delay, sleep=budget.sleep)
            reply = retrying(self._attempt, budget, address, digest, request)
        if reply.refusal:
            raise Void(reply.refusal)
        return reply

    def _attempt(self, budget: CallBudget, address: str, digest: str, request: Request) -> Reply:
        if not self._answered and budget.cap is not None and self.model.worst_cost(request):
            # Until one reply has shown what the server really bills, the worst case is a guess.
            with self._first_call:
                if not self._answered:
                    return self._call(budget, address, digest, request)
        return self._call(budget, address, digest, request)

    def _call(self, budget: CallBudget, address: str, digest: str, request: Request) -> Reply:
        worst_cost = self.model.worst_cost(request) or 0.0
        with budget.call(address, digest, worst_cost):
            try:
                self._limiter.wait(budget, request)
                reply = self.model.complete(request)
            except (TransientError, Stopped) as failure:
                billed = isinstance(failure, TransientError) and failure.maybe_billed
                if worst_cost and not billed:
                    budget.journal.add(Entry("failed", address, digest))
                if isinstance(failure, Stopped):
                    budget.stop(failure)  # before the slot passes to the next call
                raise
            self._failing_since = None
            self._answered |= not reply.refusal
            budget.journal.add(Entry("reply", address, digest, reply=reply))
        return reply

    def _delay(self, state: RetryCallState) -> float:
        assert state.outcome
        fault = state.outcome.exception()
        assert isinstance(fault, TransientError)
        now, name = time.monotonic(), self._settings.model
        since = self._failing_since = self._failing_since or now
        left = self._outage - (now - since)
        if left <= 0:
            raise Stopped(
                f"{name} has done nothing but fail for {now - since:.0f} s ({fault}). "
                "Check the server and its api_base, or allow longer with limits.outage."
            )
        if fault.retry_after > self._outage:
            raise Stopped(f"{name} asks for a pause of {fault.retry_after:,.0f} s, longer than limits.outage. Wait.")
        if now - self._warned_at > 60 and (state.attempt_number > 3 or not self._answered):
            self._warned_at = now
            log.warning("%s is failing (%s). Retrying, for up to %.0f s.", name, fault, left)
        return max(fault.retry_after, min(_BACKOFF(state), left))
