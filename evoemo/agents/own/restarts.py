"""Starting a negotiation again when a bot's state no longer fits it, without paying any model twice."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from uuid import uuid4

from evoemo.errors import Void
from evoemo.models import Ask, CutOff, Models, Reply, Request
from evoemo.negotiation import Match, Transcript

MOST_CUT_OFFS = 6  # of one negotiation, after the bot had begun to answer


@dataclass
class _Attempts:
    replies: dict[tuple[str, Request], Reply] = field(default_factory=dict)
    restarted: bool = False
    cut_offs: int = 0


class Restarts:
    def __init__(self, models: Models) -> None:
        self.models: Models = {place: partial(self._ask, ask) for place, ask in models.items()}
        self._open: dict[str, _Attempts] = {}

    def play(self, match: Match, negotiate: Callable[[Match], Transcript]) -> Transcript:
        """The id is random, since a bot outlives our runs and would remember one that it had met."""
        self._open[match.id] = attempts = _Attempts()
        try:
            while True:
                try:
                    return negotiate(replace(match, conversation=str(uuid4())))
                except CutOff:
                    attempts.restarted = True
        finally:
            del self._open[match.id]

    def _ask(self, ask: Ask, address: str, request: Request) -> Reply:
        if not (attempts := self._open.get(address.rpartition("/")[0])):
            return ask(address, request)
        if not request.conversation:
            if (address, request) not in attempts.replies:
                attempts.replies[address, request] = ask(address, request)
            return attempts.replies[address, request]
        try:
            return ask(address, replace(request, fresh=attempts.restarted))
        except CutOff:
            # At the first message it is an outage, which has a limit of its own.
            attempts.cut_offs += any(role == "assistant" for role, _ in request.messages)
            if attempts.cut_offs >= MOST_CUT_OFFS:
                raise Void(f"the bot's answer was lost in each of {MOST_CUT_OFFS} tries at this negotiation") from None
            raise
