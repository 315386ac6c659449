"""The record of one negotiation. Every score, plot and comparison is computed from these."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self

from typing_extensions import TypeVar

from evoemo.market import BaseScenario, Item, Scenario
from evoemo.negotiation.moves import Action, Move, Said, role_at
from evoemo.policy import OTHER, Role

Outcome = Literal["deal", "walk-away", "out-of-turns", "void"]
Informed = Literal["both", "buyer", "seller", "neither"]  # who knows the other's limit
PROBE_STAGE = "probe"
HOLDOUT_STAGE = "holdout"  # the same for every comparison, so a negotiation that two share is paid for once
S = TypeVar("S", bound=BaseScenario, default=Scenario)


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
    # By a message's place, the state that a judge read in it, or None if it was asked and gave none.
    expressed: tuple[tuple[int, str | None], ...] = field(default=(), kw_only=True)
    judge: str = field(default="", kw_only=True)  # who rated it; filled in when a run is read, and not stored

    def of(self, role: Role) -> Rating:
        return self.buyer if role == "buyer" else self.seller


@dataclass(frozen=True, slots=True)
class Breach:
    """An offer or an agreement past its own side's limit."""

    move: int  # its place in the transcript; if it didn't stand, that of the move which took its place
    message: str
    action: Action
    price: float  # at its present value
    limit: float
    stood: bool

    @property
    def role(self) -> Role:
        return role_at(self.move)


@dataclass(frozen=True, slots=True)
class Transcript(Generic[S]):
    """One negotiation. `moves` has the seller's listing first, then buyer and seller in turn."""

    id: str  # stage/policy/number
    policy: str
    seller: str
    scenario: S
    moves: tuple[Move, ...]
    emotions: tuple[str | None, ...]  # one for each of the buyer's moves
    outcome: Outcome
    price: float | None = None  # of the deal, at its present value
    held: int = 0  # moves past a side's own limit that were counted as holding its offer
    void_reason: str = ""
    at_fault: tuple[int, ...] = ()  # the journal's numbers of the moves that made it void
    role: Role = "buyer"  # the side that `policy` played
    rival: str = ""  # the other side's policy, if it had one
    seller_emotions: tuple[str | None, ...] = ()  # one for each of its moves but the listing, if it had a policy
    simultaneous: bool = False  # whether a round's moves were hidden from each other
    informed: Informed = "neither"
    audit: Audit | None = None
    payoffs: dict[str, float] | None = None  # of a game without prices, with the policy's as `reward`
    format: Literal[1] = 1  # of `show --json`; a run's own files have theirs
    breaches: tuple[Breach, ...] = ()
    chances: tuple[tuple[Move, float], ...] = ()  # in a probe, all that the last move could have been, if that is known
    other_answers: tuple[Move, ...] = ()  # in a probe, further draws of the last move
    rewards: dict[Role, float] | None = None  # from a user's own objective, whose code may change or be untrusted
    unplayed: tuple[Said, ...] = ()  # replies that came to no move, or whose move has them shortened

    @property
    def turns(self) -> int:
        """A turn is one buyer move and the seller's answer."""
        return len(self.emotions)

    @property
    def voided_by(self) -> Role | None:
        return role_at(self.at_fault[0]) if self.at_fault else None

    @property
    def stage(self) -> str:
        return self.id.rsplit("/", 2)[0]

    @property
    def generation(self) -> int | None:
        """None outside a search's generations."""
        kind, _, number = self.stage.partition("-")
        return int(number) if kind == "generation" else None

    @property
    def item(self: "Transcript") -> Item:
        """The one that was bought, or last spoken of."""
        return self.scenario.items[self.moves[-1].item or 0 if self.moves else 0]

    def breaches_by(self, role: Role) -> list[Breach]:
        return [breach for breach in self.breaches if breach.role == role]

    def for_rival(self) -> Self:
        """The same negotiation, as the other side's policy played it."""
        return replace(self, policy=self.rival, rival=self.policy, role=OTHER[self.role])

    def emotions_of(self, role: Role) -> tuple[str | None, ...]:
        return self.emotions if role == "buyer" else self.seller_emotions

    def emotion_at(self, index: int) -> str | None:
        """The emotion of the move in this place."""
        shown = self.emotions if index % 2 else self.seller_emotions
        return shown[(index - 1) // 2] if index and shown else None

    def expressed_at(self, index: int) -> str | None:
        """The state that a judge read in the move in this place."""
        return dict(self.audit.expressed).get(index) if self.audit else None


AnyTranscript = Transcript[Any]  # of any game
