"""What an agent is shown, and what it answers."""

from dataclasses import dataclass
from typing import Literal, Protocol

from evoemo.policy.emotions import Emotion

Role = Literal["buyer", "seller"]
Action = Literal["offer", "accept", "walk"]


@dataclass(frozen=True, slots=True)
class Move:
    """One side's words and what it does. Only an offer needs a price."""

    message: str
    action: Action
    price: float | None = None


@dataclass(frozen=True, slots=True)
class Rejection:
    """An answer that was no legal move, and why."""

    answer: str
    reason: str


@dataclass(slots=True)
class View:
    """All that one side may know when it is to move."""

    role: Role
    title: str
    description: str
    category: str
    price: float  # as listed
    limit: float  # the buyer's budget, or the seller's cost
    target: float  # what this side hopes for
    moves: tuple[Move, ...]  # the seller's listing, then buyer and seller in turn
    turn: int  # from 1
    max_turns: int
    seed: int  # the same throughout one negotiation
    address: str  # names this move in the journal
    emotion: Emotion | None = None  # the buyer's alone, like the next two
    instruction: str = ""
    temperature: float | None = None
    rejections: tuple[Rejection, ...] = ()  # earlier tries at this move
    # The buyer's emotions so far. Only an agent with `reads_emotions`, the simulated seller, gets them.
    buyer_emotions: tuple[Emotion | None, ...] = ()

    @property
    def their_offer(self) -> float:
        """The other side's standing offer: what accepting takes."""
        price = self.moves[-1].price
        assert price is not None
        return price

    @property
    def own_offer(self) -> float | None:
        return self.moves[-2].price if len(self.moves) > 1 else None

    def within_limit(self, price: float) -> bool:
        return price <= self.limit if self.role == "buyer" else price >= self.limit


class Agent(Protocol):
    def __call__(self, view: View, /) -> Move | Rejection:
        """The next move, or why the model's answer could not be read as one. May raise `Void`."""
