"""What each side did after each emotion that a policy showed."""

from collections.abc import Iterator
from typing import NamedTuple

from evoemo.negotiation.moves import role_at
from evoemo.negotiation.state import comparable_price
from evoemo.negotiation.transcript import Transcript
from evoemo.policy import OTHER, Role

LEAST_ROOM = 0.05  # of the listed price; with less, rounding alone would look like a large concession


class Response(NamedTuple):
    """One move, and where the prices stood before it."""

    concede: float = 0  # the share that it gave up of the room left to its limit; accepting gives up the whole gap
    hold: float = 0
    accept: float = 0
    walk: float = 0
    room: float = 0  # as a share of the listed price, like the next
    gap: float = 0  # between the two standing offers
    can_accept: float = 0  # whether the other's offer was within its limit
    met: float = 0  # the other's last concession

    @property
    def situation(self) -> tuple[float, ...]:
        """For a regression that holds the prices equal. Accepting grows likely only as the gap closes."""
        closeness = LEAST_ROOM / (abs(self.gap) + LEAST_ROOM)
        return self.room, self.gap, self.gap**2, closeness, self.can_accept, self.met, self.met > 0


MOVES = ("concede", "hold", "accept", "walk")


class Exchange(NamedTuple):
    own: Response | None  # the move that showed the emotion; None if it was invalid
    other: Response | None  # the first that the other side made after hearing it; None if there was none


def turns_in(transcript: Transcript) -> tuple[Exchange, ...]:
    """One for each move of the policy's side."""
    responses, buys = dict(_responses(transcript)), transcript.role == "buyer"
    heard = 3 if transcript.simultaneous and buys else 1  # a sealed bid is answered in the next round
    own = range(2 - buys, len(transcript.moves), 2)
    return tuple(Exchange(responses.get(index), responses.get(index + heard)) for index in own)


def _responses(transcript: Transcript) -> Iterator[tuple[int, Response]]:
    scenario, listed = transcript.scenario, transcript.scenario.price

    def scaled(price: float) -> float:
        """As a share of the listed price, and mirrored at it where the buyer wants more."""
        return price / listed if scenario.domain.sign > 0 else 2 - price / listed

    limits: dict[Role, float] = {"buyer": scaled(scenario.budget), "seller": scaled(scenario.cost)}
    standing: dict[Role, float] = {"buyer": 0.0, "seller": 1.0}
    shares: dict[Role, float] = {"buyer": 0.0, "seller": 0.0}
    before, last = standing, shares
    for index, move in enumerate(transcript.moves[1:], 1):
        role = role_at(index)
        if role == "buyer" or not transcript.simultaneous:
            before, last = standing.copy(), shares.copy()
        sign = 1 if role == "buyer" else -1
        room, gap = sign * (limits[role] - before[role]), before["seller"] - before["buyer"]
        if (price := comparable_price(scenario, move)) is not None:
            standing[role] = scaled(price)
        given = sign * (standing[role] - before[role])
        share = shares[role] = min(max(given / max(room, LEAST_ROOM), -1.0), 1.0)
        did = share, move.action == "offer" and given < 1e-9, move.action == "accept", move.action == "walk"
        if move.action != "pass":
            can_accept = sign * (limits[role] - before[OTHER[role]]) >= 0
            yield index, Response(*did, room, gap, can_accept, last[OTHER[role]])
