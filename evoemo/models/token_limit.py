"""How many tokens a model may write. Without a limit of the user's, it grows to what the model's reasoning needs."""

from dataclasses import replace

from evoemo.errors import log
from evoemo.models.calls import Reply, Request, model_hash
from evoemo.models.journal import Entry, Journal
from evoemo.models.reasoning import strip_reasoning
from evoemo.models.settings import ModelSettings

GROWTH = 4


class TokenLimit:
    def __init__(self, settings: ModelSettings, identity: str, least: int, most: int) -> None:
        self._name, self._key = settings.model, model_hash(identity)
        self._least, self._most = (settings.max_tokens,) * 2 if settings.max_tokens else (least, most)
        self._needed = self._least

    def current(self, journal: Journal) -> int:
        return min(max(self._needed, journal.token_limits.get(self._key, 0)), self._most)

    def apply(self, request: Request, journal: Journal, before: Reply | None) -> Request:
        """`before` is an earlier reply to the same request."""
        if request.max_tokens:
            return request
        wanted = (
            self.current(journal),
            self._least * GROWTH**request.cut_offs,
            before.max_tokens * GROWTH if before else 0,
        )
        return replace(request, max_tokens=min(max(wanted), self._most))

    def was_too_low(self, reply: Reply) -> bool:
        """Whether reasoning left no room for any answer, and the same request can be given more."""
        return 0 < reply.max_tokens < self._most and not reply.refusal and not strip_reasoning(reply.text)

    def learn(self, journal: Journal, limit: int, reply: Reply, before: Reply | None) -> None:
        """A model that only rambles is cut off too, and more room would not help it."""
        current = self.current(journal)
        if not reply.cut_off:
            needed = limit if before or reply.output_tokens > current else 0
        else:
            needed = min(limit * GROWTH, self._most) if self.was_too_low(reply) and not reply.filled_context else 0
        if needed > current:
            self._needed = needed
            journal.add(Entry("limit", "max_tokens", self._key, tokens=needed))
            log.info("%s needs more room to think, so its max_tokens is now %s.", self._name, f"{needed:,}")
