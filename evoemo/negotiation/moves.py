"""Who negotiates, what an agent is shown, and what it answers."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from evoemo.domain import MARKETPLACE, Domain
from evoemo.market import Range, Regime, present_value
from evoemo.policy import OTHER, Policy, Role
from evoemo.seeds import derive

Action = Literal["offer", "accept", "walk", "pass"]  # no agent may pass: it marks a round lost to an invalid reply


@dataclass(frozen=True, slots=True)
class Move:
    """One side's words and what it does. Only an offer needs a price."""

    message: str
    action: Action
    price: float | None = None  # the total, if it is paid over time
    item: int | None = None  # its place in the scenario's items; left out, it is that of the move before
    months: int = 1  # of equal payments
    reasoning: str = ""  # stored, and never shown to the other side
    by_code: bool = field(default=False, compare=False)  # EvoEmo wrote these words, and the side never said them


@dataclass(frozen=True, slots=True)
class Rejection:
    """An answer that was no legal move, and why."""

    answer: str
    reason: str
    cut_off: bool = False  # by our own token limit
    unclear: bool = False  # it could mean more than one move
    advice: str = ""  # for the user, if it ends the negotiation
    past_limit: bool = False  # it was a move, but one past its side's limit


@dataclass(frozen=True, slots=True)
class Said:
    """A side's reply as it came, whatever became of it."""

    move: int  # the place that it was meant for
    message: str
    price: float | None = None  # that it stated beside the words
    declined: bool = False  # it refused to answer at all, as a guardrail does


@dataclass(frozen=True, slots=True)
class ItemView:
    """An item, as one side knows it."""

    title: str
    description: str
    price: float
    limit: float
    similarity: float | None  # the buyer's alone


def role_at(index: int) -> Role:
    """Whose move has this place in a negotiation."""
    return "buyer" if index % 2 else "seller"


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
    items: tuple[ItemView, ...] = ()  # the listing, then its substitutes
    regime: Regime = "vanilla"
    interest: float = 0.0
    protocol: str = ""
    simultaneous: bool = False  # whether a round's moves are hidden from each other
    their_limit: float | None = None  # if this side is informed
    their_range: Range | None = None  # where the other's limit lies, if the protocol tells that
    persona: str = ""  # the listing's own
    honest: bool = False  # whether it is told to be
    emotion: str | None = None  # for a side that follows a policy, like the next two
    instruction: str = ""
    temperature: float | None = None
    rejections: tuple[Rejection, ...] = ()  # earlier tries at this move
    # The buyer's emotions so far. Only an agent with `reads_emotions`, the simulated seller, gets them.
    buyer_emotions: tuple[str | None, ...] = ()
    conversation: str = ""  # this negotiation's id
    may_pass_limit: bool = False  # whether a move past its limit stands
    words_checked: bool = False  # whether the caller holds its words to its price, and has others to fall back on
    domain: Domain = MARKETPLACE
    unread: set[int] | None = field(default=None, repr=False)  # the turns whose emotion a user's buyer never looked at
    replies: list[Said] = field(default_factory=list, repr=False, compare=False)  # noted while this move is made

    @property
    def item(self) -> int:
        """The one that was last spoken of."""
        return self.moves[-1].item or 0

    @property
    def place(self) -> int:
        """That of the move to be made."""
        return 2 * self.turn - (self.role == "buyer")

    def before(self, place: int) -> "View":
        """As this side saw it, when it was to make the move that has this place."""
        sealed = self.simultaneous and self.role == "seller"
        return replace(self, moves=self.moves[: place - sealed], turn=(place + 1) // 2)

    def standing(self, role: Role, item: int) -> Move | None:
        """A side's latest offer on an item. Until the seller names a price, the listed one stands."""
        index = len(self.moves) - 1
        index -= index % 2 != (role == "buyer")
        while index > 0:
            if (move := self.moves[index]).price is not None and (move.item or 0) == item:
                return move
            index -= 2
        return Move("", "offer", self.items[item].price if item else self.price, item) if role == "seller" else None

    def value(self, move: Move | None) -> float | None:
        """What a move's price is worth today."""
        if move is None or move.price is None:
            return None
        return move.price if move.months == 1 else present_value(move.price, move.months, self.interest)

    @property
    def their_offer(self) -> float | None:
        """What accepting takes, at its present value. None only for a seller that has had no offer yet."""
        return self.value(self.standing(OTHER[self.role], self.moves[-1].item or 0))

    @property
    def own_offer(self) -> float | None:
        return self.value(self.standing(self.role, self.moves[-1].item or 0))

    def limit_on(self, item: int) -> float:
        return self.items[item].limit if item else self.limit

    def within_limit(self, price: float, item: int = 0) -> bool:
        limit = self.limit_on(item) if item else self.limit
        return not self.domain.prefers(self.role, limit, price)


Strategy = Literal["plain", "react", "og-narrator", "icl-mf"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A policy, and what else sets it apart from the others that meet the same scenarios."""

    policy: Policy  # its role says which side it plays
    strategy: Strategy | None = None  # the buyer's, in place of the experiment's
    honest: bool = False  # whether its side is told to be
    rival: Policy | None = None  # the other side's
    variant: str | None = None  # one of its game's own arms
    their_prompt: str | None = None  # the other side's template, in place of the run's


@dataclass(frozen=True, slots=True)
class Match:
    """Matches that differ only in their candidate share a seed."""

    id: str
    candidate: Candidate
    scenario: Any  # of its game's own type
    seed: int
    seller: str
    conversation: str = ""  # for a side that may keep state: an id that was never used before
    may_pass_limit: tuple[Role, ...] = ()
    # These three are for a probe.
    stop_after: int = 0  # the place of the last move to be played
    frozen: tuple[Move, ...] = ()  # to be played again, with the policy's emotion in the words of the last one alone
    answers: int = 1  # how often the answer to that one is drawn

    def emotion_seed(self, purpose: str = "emotions") -> int:
        """The same for every policy, so that two which play alike show the same emotions."""
        return derive(self.seed, purpose)


class Agent(Protocol):
    def __call__(self, view: View, /) -> Move | Rejection:
        """The next move, or why the model's answer could not be read as one. May raise `Void`."""
