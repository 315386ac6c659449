"""The domains that come with EvoEmo, and one's own as an experiment describes it."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from evoemo.domain.domain import MARKETPLACE, Domain
from evoemo.domain.notation import check_currency, check_language
from evoemo.settings import Name, Number, Settings

DOMAINS = {
    one.name: one
    for one in (
        MARKETPLACE,
        Domain("salary", "candidate", "employer", "yearly salary", "job", buyer_wants="high"),
        Domain("debt", "creditor", "debtor", "time to pay", "debt", unit="days", step=1),
        Domain("rent", "tenant", "landlord", "monthly rent", "home"),
    )
}
Currency = Annotated[str, Field(max_length=40), AfterValidator(check_currency)]
Language = Annotated[str, Field(max_length=40), AfterValidator(check_language)]


def _check_unit(unit: str) -> str:
    if unit != "%" and not unit.replace(" ", "").isalpha():
        raise ValueError("should be money, % or a word in the plural, such as days. Money's sign is set by currency.")
    return unit


class DomainSettings(Settings):
    buyer: Name  # the side that answers, and by default follows the policy
    seller: Name  # the side that opens
    quantity: Name
    high: str  # the side that wants it high
    unit: Annotated[str, Field(min_length=1, max_length=30), AfterValidator(_check_unit)] = "money"
    scenario: Name = "scenario"
    step: Annotated[Number, Field(ge=0.01)] | None = None

    def model_post_init(self, _: object) -> None:
        if self.buyer.casefold() == self.seller.casefold():
            raise ValueError("gives both sides one name. Give each its own.")
        if self.high.casefold() not in self._directions():
            raise ValueError(f"should have high: {self.buyer} or high: {self.seller}, for the side that wants more.")

    def _directions(self) -> dict[str, bool]:
        return {"buyer": True, "seller": False, self.buyer.casefold(): True, self.seller.casefold(): False}

    def domain(self) -> Domain:
        names = (f"{self.buyer} and {self.seller}", self.buyer, self.seller, self.quantity, self.scenario)
        unit, high = "" if self.unit == "money" else self.unit, self._directions()[self.high.casefold()]
        return Domain(*names, unit, "high" if high else "low", self.step or 0)


def build_domain(given: str | DomainSettings, currency: str, language: str) -> Domain:
    return replace(DOMAINS[given] if isinstance(given, str) else given.domain(), currency=currency, language=language)
