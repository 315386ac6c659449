"""A user's own function as an agent."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import index
from typing import ClassVar

from evoemo.errors import Stopped
from evoemo.negotiation import Move, View
from evoemo.text import one_line, printable


@dataclass(frozen=True)
class OwnAgent:
    name: str
    function: Callable[[View], object]
    keeps_state: ClassVar[bool] = True  # for all we know

    def __call__(self, view: View) -> Move:
        try:
            move = self.function(replace(view))
            if not isinstance(move, Move):
                raise TypeError(f"it returned {type(move).__name__}, not evoemo.Move")
            price, item = None if move.price is None else float(move.price), move.item and index(move.item)
            return Move(
                printable(move.message), move.action, price, item, index(move.months), printable(move.reasoning)
            )
        except Exception as error:  # a bug is no outcome, so it stops the run
            raise Stopped(f"The agent {self.name} failed ({one_line(repr(error), 200)}). Mend it.") from None
