"""The way to one model: replay from the journal, or else wait, reserve, call, retry and journal."""

import threading
import time
from dataclasses import dataclass, replace

from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_random_exponential

from evoemo.errors import Declined, Stopped, log
from evoemo.models.budget import CallBudget, Sized
from evoemo.models.calls import Model, Reply, Request, TransientError, model_hash
from evoemo.models.journal import Entry
from evoemo.models.pacing import ConcurrencyLimiter, RateLimiter
from evoemo.models.settings import ModelSettings
from evoemo.models.token_limit import TokenLimit

MOST_FAILURES = 6  # of one request, while the model answers others
_BACKOFF = wait_random_exponential(multiplier=0.25, max=30)


@dataclass
class _Call:
    """One request, through all its attempts."""

    budget: CallBudget
    address: str
    digest: str
    request: Request
    before: Reply | None  # one that its token limit cut off
    answers_before: int
    own_failures: int = 0


class ModelClient:
    def __init__(
        self,
        model: Model,
        given: ModelSettings,
        identity: str,
        limiters: tuple[RateLimiter, ConcurrencyLimiter],
        outage: float,
    ) -> None:
        self.model, self._name, self._identity, self._outage = model, given.model, identity, outage
        self._rate, self._concurrency = limiters
        self._tokens = TokenLimit(given, identity, *model.token_range())
        self._failing_since: float | None = None
        self._warned_at = -float("inf")
        self._answers = 0
        self._first_call = threading.Lock()

    def ask(self, budget: CallBudget, address: str, request: Request) -> Reply:
        budget.check()
        budget.count(address, digest := request.digest(self._identity))
        reply = None if request.fresh else budget.journal.replay(address, digest)
        # The request stays the same, so the result doesn't depend on which calls met the lower limit.
        while reply is None or self._tokens.was_too_low(reply):
            retrying = Retrying(retry=retry_if_exception_type(TransientError), wait=self._delay, sleep=budget.sleep)
            reply = retrying(self._attempt, _Call(budget, address, digest, request, reply, self._answers))
        if reply.refusal:
            raise Declined(reply.refusal, reply.text)
        return reply

    def _attempt(self, call: _Call) -> Reply:
        budget = call.budget
        if not (self._answers or budget.cap is None or budget.person_waits) and self._size(call)[1]:
            # Until one reply has shown what the server really bills, the worst case is a guess.
            with self._first_call:
                if not self._answers:
                    return self._send(call)
        return self._send(call)

    def _size(self, call: _Call) -> Sized:
        journal = call.budget.journal
        request = self._tokens.apply(call.request, journal, call.before)
        worst = self.model.worst_cost(request) or 0.0
        return request, max(worst, journal.spend.dearest) if worst and not self._answers else worst

    def _send(self, call: _Call) -> Reply:
        budget, journal = call.budget, call.budget.journal
        # The shortest chat goes first. Negotiations then end together, and leave few workers idle as a stage ends.
        rank = len(call.request.messages)
        with budget.call(call.address, call.digest, lambda: self._size(call), rank) as (request, worst_cost):
            try:
                with self._concurrency.slot(budget):
                    self._rate.wait(budget, request)
                    reply = self.model.complete(request)
            except Stopped as reason:
                if worst_cost:
                    journal.add(Entry("failed", call.address, call.digest))
                budget.stop(reason)  # before the slot passes to the next call
                raise
            except TransientError as failure:
                call.own_failures += failure.of_request
                if failure.of_request and call.own_failures >= MOST_FAILURES and self._answers > call.answers_before:
                    refusal = f"{failure}, {call.own_failures} times over"
                    reply = replace(failure.billed or Reply(version=self._name), refusal=refusal)
                else:
                    if failure.billed or (worst_cost and not failure.maybe_billed):
                        journal.add(Entry("failed", call.address, call.digest, reply=failure.billed))
                    raise
            if reply.cut_off and not call.request.max_tokens:
                reply = replace(reply, max_tokens=request.max_tokens)
            if not reply.took_temperature and (key := model_hash(self._identity)) not in journal.without_temperature:
                journal.add(Entry("no temperature", "temperature", key))
            journal.add(Entry("reply", call.address, call.digest, reply=reply))
            if not call.request.max_tokens:
                self._tokens.learn(journal, request.max_tokens, reply, call.before)
            self._failing_since = None
            self._answers += not reply.refusal
        return reply

    def _delay(self, state: RetryCallState) -> float:
        assert state.outcome
        fault = state.outcome.exception()
        assert isinstance(fault, TransientError)
        now, name = time.monotonic(), self._name
        since = self._failing_since = self._failing_since or now
        left = self._outage - (now - since)
        if left <= 0:
            raise Stopped(
                f"{name} has done nothing but fail for {now - since:.0f} s ({fault}). "
                "Check the server and its address, or allow longer with limits.outage."
            )
        if fault.retry_after > self._outage:
            raise Stopped(f"{name} asks for a pause of {fault.retry_after:,.0f} s, longer than limits.outage. Wait.")
        if now - self._warned_at > 60 and (state.attempt_number > 3 or not self._answers):
            self._warned_at = now
            log.warning("%s is failing (%s). Retrying, for up to %.0f s.", name, fault, left)
        return max(fault.retry_after, min(_BACKOFF(state), left))
