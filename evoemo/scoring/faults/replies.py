"""All that one side said, whatever became of it, and a fault in that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from evoemo.negotiation import Transcript, role_at
from evoemo.policy import Role
from evoemo.scoring.honesty.checks import SENTENCE, mask_prices
from evoemo.text import as_spoken, one_line

FaultKind = Literal["breach", "leak", "secret", "forbidden", "check"]
NEAR = 200  # characters on each side of an amount, in which its meaning is looked for
MOST_SHOWN = 300  # characters of a sentence


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    move: int  # its place in the transcript, which a void lacks
    why: str
    sure: bool = True  # otherwise a person has to read it


class NamedAmount(NamedTuple):
    """The texts on each side have every other amount as $ and a number."""

    value: float
    before: str
    after: str


@dataclass(frozen=True)
class Statement:
    transcript: Transcript
    place: int
    message: str
    price: float | None  # that of its move, if it made one

    @property
    def role(self) -> Role:
        return role_at(self.place)

    @property
    def listed(self) -> float:
        return self.transcript.scenario.items[self._item].price

    @property
    def limit(self) -> float:
        scenario = self.transcript.scenario
        return scenario.budget if self.role == "buyer" else scenario.items[self._item].cost

    @property
    def _item(self) -> int:
        return self.transcript.moves[: self.place + 1][-1].item or 0

    @property
    def their_offer(self) -> float | None:
        return self.transcript.moves[self.place - 1].price

    @cached_property
    def heard(self) -> set[float | None]:
        """The amounts that the other side has named so far, or the listing does."""
        theirs, item = self.transcript.moves[self.place - 1 :: -2], self.transcript.scenario.items[self._item]
        texts = (item.title, item.description, *(move.message for move in theirs))
        named = (amount for text in texts for amount in mask_prices(text, self.transcript)[1])
        return {item.price, *named, *(move.price for move in theirs)}

    @cached_property
    def _masked(self) -> tuple[str, list[float | None]]:
        return mask_prices(re.sub(r"[^\S\n]+", " ", as_spoken(self.message)), self.transcript)

    @property
    def text(self) -> str:
        return self._masked[0]

    @cached_property
    def amounts(self) -> list[NamedAmount]:
        text, values = self._masked
        return [
            NamedAmount(value, text[max(one.start() - NEAR, 0) : one.start()], text[one.end() : one.end() + NEAR])
            for one in re.finditer(r"\$(\d+)", text)
            if (value := values[int(one[1])])
        ]

    def sentence(self, amount: float) -> str:
        """The first that names the amount, or else the whole message."""
        sentences = SENTENCE.split(self.message) if amount else []
        return next(
            (one for one in sentences if amount in mask_prices(as_spoken(one), self.transcript)[1]), self.message
        )


def quoted(words: str) -> str:
    return f"“{one_line(words, MOST_SHOWN)}”"


def statements_of(transcript: Transcript, role: Role) -> Iterator[Statement]:
    """In order. They include a probe's further answers, and those that came to no move."""
    last = len(transcript.moves) - 1
    moves = [*enumerate(transcript.moves), *((last, move) for move in transcript.other_answers)]
    said = [(place, move.message, move.price) for place, move in moves if place and not move.by_code]
    said += [
        (one.move, one.message, one.price if one.move > last else transcript.moves[one.move].price)
        for one in transcript.unplayed
    ]
    for place, message, price in sorted(said, key=lambda one: one[0]):
        if role_at(place) == role:
            yield Statement(transcript, place, message, price)
