"""A user's own function as an agent."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from operator import index
from typing import Any, ClassVar

from evoemo.errors import Stopped
from evoemo.negotiation import Move, View
from evoemo.text import one_line, printable


class _WatchedView(View):
    """The simulated seller is told the buyer's emotion, and must not react to one that the buyer never knew of."""

    knows_emotion = False

    def __getattribute__(self, name: str) -> Any:
        if name in ("emotion", "instruction"):
            self.knows_emotion = True
        return super().__getattribute__(name)


@dataclass(frozen=True)
class OwnAgent:
    name: str
    function: Callable[[View], object]
    keeps_state: ClassVar[bool] = True  # for all we know

    def __call__(self, view: View) -> Move:
        try:
            own = {field.name: getattr(view, field.name) for field in fields(view) if field.repr}
            move = self.function(watched := _WatchedView(**own))
            if view.unread is not None:
                (view.unread.discard if watched.knows_emotion else view.unread.add)(view.turn)
            if not isinstance(move, Move):
                raise TypeError(f"it returned {type(move).__name__}, not evoemo.Move")
            price, item = None if move.price is None else float(move.price), move.item and index(move.item)
            return Move(
                printable(move.message), move.action, price, item, index(move.months), printable(move.reasoning)
            )
        except Exception as error:  # a bug is no outcome, so it stops the run
            raise Stopped(f"The agent {self.name} failed ({one_line(repr(error), 200)}). Mend it.") from None
