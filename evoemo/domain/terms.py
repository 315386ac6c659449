"""What a domain calls things. A sentence takes its words from here, at the place where it is written."""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, slots=True)
class Terms:
    """The defaults are the marketplace's. A noun's plural adds an s."""

    buyer: str = "buyer"
    seller: str = "seller"
    scenario: str = "listing"
    item: str = "item"
    negotiation: str = "price negotiation"
    price: str = "price"
    ask: str = "ask"  # the seller's standing offer
    opening: str = "listed price"
    listed_at: str = "listed at"
    discount: str = "off the listed price"
    budget: str = "budget"  # the buyer's limit
    floor: str = "floor"  # the seller's
    cost: str = "cost"
    savings: str = "savings"
    saves: str = "saves"
    state: str = "emotion"

    @staticmethod
    @cache
    def of_any_domain(buyer: str, seller: str, scenario: str) -> "Terms":
        return Terms(
            *(buyer, seller, scenario, scenario),
            negotiation="negotiation",
            price="amount",
            ask="offer",
            opening="opening offer",
            listed_at="opening at",
            discount="from the opening offer",
            budget="limit",
            floor="limit",
            cost="limit",
            savings="share won",
            saves="wins",
        )

    def side(self, role: str) -> str:
        """Any other word, such as both or neither, stays as it is."""
        return self.buyer if role == "buyer" else self.seller if role == "seller" else role

    def limit(self, role: str) -> str:
        return self.budget if role == "buyer" else self.floor

    def share(self, role: str) -> str:
        """That side's part of the room to haggle."""
        return self.savings if role == "buyer" else "share won"


MARKETPLACE_TERMS = Terms()
