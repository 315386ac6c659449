"""The interface of a protocol."""

from collections.abc import Iterator
from typing import ClassVar, Protocol

from evoemo.market import Scenario
from evoemo.negotiation.moves import Agent, Match, Move
from evoemo.negotiation.transcript import Informed, Transcript


class NegotiationProtocol(Protocol):
    name: ClassVar[str]  # a chat model is told the template of this name, if there is one
    label: ClassVar[str] = ""  # in a comparison's conditions
    opening: ClassVar[str] = "I'm asking {}."  # the words of the listed price
    simultaneous: ClassVar[bool] = False  # whether a round's moves are hidden from each other
    public_ranges: ClassVar[bool] = False  # whether each side is told the range of the other's limit
    max_turns: int = 30  # a member's value is its default
    informed: Informed

    def __init__(self, max_turns: int, informed: Informed = "neither") -> None:
        self.max_turns, self.informed = max_turns, informed

    @classmethod
    def opening_move(cls, scenario: Scenario) -> Move:
        words = cls.opening if scenario.domain.is_marketplace else "My opening offer is {}."
        return Move(scenario.domain.state(words, scenario.price), "offer", scenario.price, by_code=True)

    def negotiate(self, match: Match, buyer: Agent, seller: Agent) -> Transcript: ...

    def conflicts(self, *, mediated: bool, cash_for_one_item: bool) -> Iterator[str]:
        return iter(())
