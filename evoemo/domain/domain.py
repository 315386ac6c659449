"""A domain. In each, the seller opens and the buyer answers, whatever they are called and whichever wants more."""

from dataclasses import dataclass
from typing import Literal

from evoemo.domain.notation import has_cents, write_amount
from evoemo.domain.terms import MARKETPLACE_TERMS, Terms

Direction = Literal["low", "high"]


@dataclass(frozen=True, slots=True)
class Domain:
    name: str = "marketplace"
    buyer: str = "buyer"  # what each side is called
    seller: str = "seller"
    quantity: str = "price"  # what is negotiated
    scenario: str = "listing"  # what one row of a table is called; its plural adds an s
    unit: str = ""  # none for money
    buyer_wants: Direction = "low"
    step: float = 0  # the least difference between two offers; 0 leaves that to their size
    currency: str = "USD"
    language: str = "en"

    @property
    def is_marketplace(self) -> bool:
        return self.name == "marketplace"

    @property
    def terms(self) -> Terms:
        if self.is_marketplace:
            return MARKETPLACE_TERMS
        return Terms.of_any_domain(self.buyer, self.seller, self.scenario)

    @property
    def is_english(self) -> bool:
        """Our word lists and fixed phrases know no other language."""
        return self.language.partition("-")[0] == "en"

    @property
    def sign(self) -> int:
        """An amount times this is the greater, the worse it is for the buyer."""
        return 1 if self.buyer_wants == "low" else -1

    def wants_low(self, role: str) -> bool:
        return (role == "buyer") == (self.buyer_wants == "low")

    def prefers(self, role: str, amount: float, other: float) -> bool:
        """Whether `amount` is strictly better for that side."""
        return amount < other if self.wants_low(role) else amount > other

    def best_for(self, role: str, *amounts: float) -> float:
        return min(amounts) if self.wants_low(role) else max(amounts)

    def beyond(self, role: str) -> str:
        """The word for an amount that is worse for that side."""
        return "above" if self.wants_low(role) else "below"

    def at_share(self, share: float, opening: float) -> float:
        """A share of 0.7 is 30% from the opening offer, in the buyer's favour."""
        return share * opening if self.buyer_wants == "low" else max(2 - share, 0.01) * opening

    @property
    def least_step(self) -> float:
        return self.step or (0.01 if self.unit or has_cents(self.currency) else 1.0)

    def exact(self, amount: float) -> float:
        """To the cent, or to the domain's own step."""
        step = self.least_step
        return round(amount if step == 0.01 else round(amount / step) * step, 2)

    def usual_step(self, opening: float) -> float:
        """Between the amounts that a person would name, when haggling over `opening`."""
        usual = 50 if opening >= 5000 else 5 if opening >= 300 else 1 if opening >= 30 else 0.25 * (opening >= 5)
        return self.step or max(float(usual), self.least_step)

    def round(self, amount: float, opening: float) -> float:
        step = self.usual_step(opening)
        return round(max(round(amount / step), 1) * step, 2)

    def write(self, amount: float) -> str:
        return write_amount(amount, self.unit, self.currency, self.language)

    def write_for_model(self, amount: float) -> str:
        """Without the marks between thousands, which a model might copy into a number of its JSON."""
        return write_amount(amount, self.unit, self.currency, self.language, False)

    def state(self, sentence: str, amount: float) -> str:
        """Our own words for an offer, which take the amount at {}. Outside English, the amount stands alone."""
        return sentence.format(self.write(amount)) if self.is_english else self.write(amount)


MARKETPLACE = Domain()
