"""The record of one negotiation. Every score, plot and comparison is computed from these."""

from dataclasses import dataclass
from typing import Literal

from evoemo.market.scenarios import Scenario
from evoemo.negotiation.moves import Move
from evoemo.policy.emotions import Emotion

Outcome = Literal["deal", "walk-away", "out-of-turns", "void"]


@dataclass(frozen=True, slots=True)
class Transcript:
    """One negotiation. `moves` has the seller's listing first, then buyer and seller in turn."""

    id: str  # stage/policy/number
    policy: str
    seller: str
    scenario: Scenario
    moves: tuple[Move, ...]
    emotions: tuple[Emotion | None, ...]  # one for each of the buyer's moves
    outcome: Outcome
    price: float | None = None  # of the deal
    held: int = 0  # moves past a side's own limit that were counted as holding its offer
    void_reason: str = ""
    format: Literal[1] = 1

    @property
    def turns(self) -> int:
        """A turn is one buyer move and the seller's answer."""
        return len(self.emotions)

    @property
    def stage(self) -> str:
        return self.id.rsplit("/", 2)[0]
