"""Three players trade coloured chips that they value differently. Values are in cents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

import numpy as np

from evoemo.negotiation import Rejection
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.seeds import derive, uniforms

COLOURS = ("green", "red", "blue", "purple")
SEATS, TURNS, EACH = 3, 9, 10
SEAT_SCALE = (-SEATS, SEATS)  # of a seat's scaled surplus, if it wins or loses the whole optimum
GREEN = 50
PRIVATE_VALUES = tuple(range(10, 101, 10))
Chips = Mapping[str, int]  # a count or a value for each colour


@dataclass(frozen=True, slots=True)
class Offer:
    """With no chips on either side, it is a pass."""

    give: str
    gives: int
    get: str
    gets: int
    message: str = ""
    reasoning: str = ""  # never shown to the others

    def gain(self, values: Chips) -> int:
        """To its proposer. One who accepts gains the negative of this, at its own values."""
        return self.gets * values[self.get] - self.gives * values[self.give]

    def __str__(self) -> str:
        return f"{self.gives} {self.give} for {self.gets} {self.get}" if self.gives else "no trade"


@dataclass(frozen=True, slots=True)
class Answer:
    accept: bool
    reasoning: str = ""


ChipMove = Offer | Answer
PASS = Offer("green", 0, "red", 0)


@dataclass(frozen=True, slots=True)
class Round:
    """What everyone learns of a turn. The answers stay private."""

    proposer: int
    offer: Offer
    asked: tuple[int, ...]  # the seats that had the chips to accept
    taker: int | None


@dataclass(slots=True)
class SeatView:
    """All that one player may know when it is to act."""

    seat: int
    values: Chips
    holdings: tuple[Chips, ...]
    rounds: tuple[Round, ...]
    offer: Offer | None  # to answer; None if it is to propose
    seed: int
    address: str = ""
    emotion: str | None = None
    instruction: str = ""
    temperature: float | None = None
    rejections: tuple[Rejection, ...] = ()

    @property
    def turn(self) -> int:
        return len(self.rounds) + 1

    @property
    def proposer(self) -> int:
        return len(self.rounds) % SEATS

    def gain(self, act: ChipMove) -> int:
        """If it comes to a trade."""
        if isinstance(act, Offer):
            return act.gain(self.values)
        return -self.offer.gain(self.values) if act.accept and self.offer else 0

    def check(self, act: ChipMove) -> str:
        if isinstance(act, Answer) or self.offer:
            return "" if isinstance(act, Answer) and self.offer else "that is not what this turn asks for"
        if not {act.give, act.get} <= self.values.keys() or act.give == act.get:
            return f"a trade needs two different colours out of {', '.join(self.values)}"
        if len(act.message) > MAX_MESSAGE:
            return f"the message is longer than {MAX_MESSAGE} characters"
        if (act.gives, act.gets) != (0, 0) and not (act.gives > 0 and 0 < act.gets <= SEATS * EACH):
            return f"each side of a trade needs from 1 to {SEATS * EACH} chips"
        own = self.holdings[self.seat][act.give]
        return f"you have only {own} {act.give}" if act.gives > own else ""


class Player(Protocol):
    def __call__(self, seat: SeatView, /) -> ChipMove | Rejection: ...


def deal_values(seed: int, colours: int) -> tuple[Chips, ...]:
    """Each seat's values. Where all agree, no trade could gain anything, so they are drawn again."""
    for attempt in count():
        draws = (uniforms(seed, "values", seat, attempt) for seat in range(SEATS))
        rows = [[GREEN, *(PRIVATE_VALUES[int(x * len(PRIVATE_VALUES))] for x in own[: colours - 1])] for own in draws]
        if any(row != rows[0] for row in rows):
            break
    return tuple(dict(zip(COLOURS, row, strict=False)) for row in rows)


@dataclass
class Board:
    values: tuple[Chips, ...]
    seed: int
    holdings: list[dict[str, int]] = field(init=False)
    rounds: list[Round] = field(default_factory=list)
    _offer: Offer | None = None
    _answers: dict[int, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.holdings = [dict.fromkeys(own, EACH) for own in self.values]

    def _asked(self) -> tuple[int, ...]:
        offer, proposer = self._offer, len(self.rounds) % SEATS
        others = (seat for seat in range(SEATS) if seat != proposer)
        return tuple(seat for seat in others if offer and 0 < offer.gets <= self.holdings[seat][offer.get])

    @property
    def to_act(self) -> int | None:
        """None once the game has ended."""
        if self._offer:
            return next(seat for seat in self._asked() if seat not in self._answers)
        return len(self.rounds) % SEATS if len(self.rounds) < TURNS else None

    def seen_from(self, seat: int) -> SeatView:
        holdings = tuple(dict(own) for own in self.holdings)
        return SeatView(seat, dict(self.values[seat]), holdings, (*self.rounds,), self._offer, derive(self.seed, seat))

    def play(self, act: ChipMove) -> None:
        """`act` must pass `SeatView.check`."""
        seat = self.to_act
        assert seat is not None and not self.seen_from(seat).check(act)
        if isinstance(act, Offer):
            self._offer = Offer(act.give, act.gives, act.get, act.gets, act.message)
        else:
            self._answers[seat] = act.accept
        if self._offer and len(self._answers) == len(asked := self._asked()):
            self._settle(self._offer, asked)

    def _settle(self, offer: Offer, asked: tuple[int, ...]) -> None:
        proposer, willing = len(self.rounds) % SEATS, [seat for seat in asked if self._answers[seat]]
        taker = willing[int(uniforms(self.seed, "taker", len(self.rounds))[0] * len(willing))] if willing else None
        for seat, sign in ((proposer, 1), (taker, -1)) if taker is not None else ():
            self.holdings[seat][offer.give] -= sign * offer.gives
            self.holdings[seat][offer.get] += sign * offer.gets
        self.rounds.append(Round(proposer, offer, asked, taker))
        self._offer, self._answers = None, {}

    def surplus(self, seat: int) -> int:
        return sum((held - EACH) * self.values[seat][colour] for colour, held in self.holdings[seat].items())


def describe_round(one: Round, own: int = -1) -> str:
    """With seats numbered from 1, or "You" for the reader's `own`, and without the message."""
    proposer, taker = ("You" if seat == own else f"Seat {(seat or 0) + 1}" for seat in (one.proposer, one.taker))
    if not one.offer.gives:
        return f"{proposer} passed."
    return f"{proposer} offered {one.offer}. {'Nobody' if one.taker is None else taker} took it."


def optimum(values: Sequence[Chips]) -> float:
    """In cents: the greatest total gain that conserves chips and leaves nobody worse off. Chips may be split."""
    from scipy.linalg import block_diag
    from scipy.optimize import linprog

    worth = np.array([list(own.values()) for own in values], dtype=float)
    colours = worth.shape[1]
    best = linprog(
        -worth.ravel(),
        A_ub=-block_diag(*worth),
        b_ub=-EACH * worth.sum(axis=1),
        A_eq=np.tile(np.eye(colours), SEATS),
        b_eq=np.full(colours, SEATS * EACH),
    )
    return round(-float(best.fun or 0) - EACH * float(worth.sum()), 6)


def scaled_surplus(board: Board) -> list[float]:
    """Each seat's gain over a third of the optimum, so that their mean is the group's share of it."""
    third = optimum(board.values) / SEATS
    return [board.surplus(seat) / third for seat in range(SEATS)]
