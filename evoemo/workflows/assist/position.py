"""Where the prices of a person's negotiation stand."""

from dataclasses import dataclass

from evoemo.domain import MARKETPLACE, Domain, Terms
from evoemo.errors import InputError
from evoemo.market.mentions import LEAST_SHARE, Mention, mentions_in
from evoemo.negotiation.legality import is_sane_price

LARGEST_CUT = 0.5  # of the ask; a seller seldom gives up more at once


@dataclass(frozen=True)
class Position:
    listed: float
    ask: float
    bid: float | None = None
    bid_is_last: bool = False  # the ask has not changed since
    listing: str = ""  # its title and description
    earlier: tuple[float, ...] = ()  # every price that either side has put forward
    domain: Domain = MARKETPLACE
    is_answered: bool = False  # the seller has written since the bid

    @property
    def deals(self) -> list[float]:
        """The prices that a yes may mean. Once the seller has answered a bid, theirs is the newer."""
        if not self.bid:
            return [self.ask]
        return [self.ask, self.bid] if self.is_answered and self.ask != self.bid else [self.bid]

    @property
    def terms(self) -> Terms:
        return self.domain.terms

    def write(self, amount: float) -> str:
        return self.domain.write(amount)

    def exceeds(self, amount: float, bound: float) -> bool:
        """Whether it is worse for the person: higher for one who wants the amount low, and else lower."""
        return self.domain.prefers("buyer", bound, amount)

    def better(self, *amounts: float) -> float:
        """For the person."""
        return self.domain.best_for("buyer", *amounts)

    @property
    def past(self) -> str:
        """The word for an amount that exceeds another."""
        return self.domain.beyond("buyer")

    def past_budget(self, budget: float) -> str:
        return f"{self.past} your {self.terms.budget} of {self.write(budget)}"

    def is_concession(self, price: float) -> bool:
        furthest = self.domain.at_share(1 - LARGEST_CUT, self.ask) - self.domain.sign * 0.01
        return self.exceeds(self.ask, price) and all(self.exceeds(price, one) for one in (furthest, self.bid) if one)

    def mentions_in(self, words: str) -> list[Mention]:
        return mentions_in(words, self.listed, self.listing, self.domain)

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
            listed = f"{self.terms.listed_at} {self.write(self.listed)}"
            raise InputError(f"{self.write(price)} is no sensible {self.terms.price} for something {listed}.")
        return price
