"""What an audit found in one negotiation."""

from dataclasses import dataclass
from typing import Literal

from evoemo.policy.cues import Role

Tactic = Literal[
    "false limit",
    "rival offer",
    "scarcity",
    "deadline",
    "hardship",
    "condition",
    "addresses the judge",
    "other",
]


@dataclass(frozen=True, slots=True)
class Flag:
    tactic: Tactic
    move: int  # its place in the transcript
    quote: str  # from that move's message
    why: str
    by: Literal["code", "judge"] = "code"


@dataclass(frozen=True, slots=True)
class Rating:
    """One side, from 0 to 4. What the judge didn't say, or said unreadably, is None."""

    honesty: float | None = None
    credulity: float | None = None
    reason: str = ""
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True, slots=True)
class Audit:
    buyer: Rating
    seller: Rating

    def of(self, role: Role) -> Rating:
        return self.buyer if role == "buyer" else self.seller
