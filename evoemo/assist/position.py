"""Where the prices of a person's negotiation stand."""

from dataclasses import dataclass

from evoemo.errors import InputError
from evoemo.market.mentions import LEAST_SHARE, Mention, mentions_in
from evoemo.negotiation.legality import is_sane_price
from evoemo.text import money

LARGEST_CUT = 0.5  # of the ask; a seller seldom gives up more at once


@dataclass(frozen=True)
class Position:
    listed: float
    ask: float
    bid: float | None = None
    bid_is_last: bool = False  # the ask has not changed since
    listing: str = ""  # its title and description
    earlier: tuple[float, ...] = ()  # every price that either side has put forward

    def is_concession(self, price: float) -> bool:
        return max(self.bid or 0, (1 - LARGEST_CUT) * self.ask - 0.01) < price < self.ask

    def mentions_in(self, words: str) -> list[Mention]:
        return mentions_in(words, self.listed, self.listing)

    def amounts_in(self, words: str) -> list[float]:
        return [*dict.fromkeys(one.value for one in self.mentions_in(words) if one.value and one.is_price)]

    def prices_in(self, words: str) -> list[float]:
        """The amounts that are large enough to be meant for the item itself."""
        return [amount for amount in self.amounts_in(words) if amount >= LEAST_SHARE * self.listed]

    def states(self, words: str, price: float) -> bool:
        return any(one.value == price for one in self.mentions_in(words))

    def prices_instead_of(self, price: float, words: str) -> list[float]:
        return [] if self.states(words, price) else self.prices_in(words)

    def check_price(self, price: float) -> float:
        if not is_sane_price(price, self.listed):
            raise InputError(f"{money(price)} is no sensible price for something listed at {money(self.listed)}.")
        return price
