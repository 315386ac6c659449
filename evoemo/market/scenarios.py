"""Scenarios: listings with each side's private values, split into training and held-out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, overload

import numpy as np
from pydantic import AfterValidator, Field

from evoemo.domain import MARKETPLACE, Domain
from evoemo.errors import InputError
from evoemo.market.listing import Listing, Listings, Range, Source, scenario_id, split_order
from evoemo.seeds import uniforms
from evoemo.settings import Count, Number, Settings, Several, Whole

Regime = Literal["vanilla", "deceptive", "monopoly", "installment", "negative-perception"]
MOST_MONTHS = 60
MOST = 100_000  # scenarios in each part
TARGET_SHARE = 0.75  # of the listed price, for a listing without a target: about the corpus's median


def discount(months: int, interest: float) -> float:
    """Today's worth of $1 in equal monthly payments, the first of them now. `interest` is a yearly rate."""
    return sum((1 + interest / 12) ** -month for month in range(months)) / months


def present_value(total: float, months: int, interest: float) -> float:
    return total if months == 1 else round(total * discount(months, interest), 2)


@dataclass(frozen=True, slots=True)
class Item:
    """One thing that a seller has in stock."""

    title: str
    description: str
    price: float  # as listed
    cost: float
    similarity: float = 1.0  # to the item that the buyer wants


@dataclass(frozen=True, slots=True)
class BaseScenario:
    """What a scenario has in any game."""

    id: str
    title: str
    description: str


@dataclass(frozen=True, slots=True)
class Scenario(BaseScenario):
    """One listing, with what each side keeps to itself."""

    category: str
    price: float  # as listed
    cost: float  # the least that the seller takes
    target: float  # what the buyer hopes to pay
    budget: float  # the most that the buyer pays
    cost_range: Range = (0.0, 0.0)  # what the buyer may know of the cost
    budget_range: Range = (0.0, 0.0)  # and the seller of the budget
    buyer_persona: str = ""
    seller_persona: str = ""
    regime: Regime = "vanilla"
    substitutes: tuple[Item, ...] = ()
    interest: float = 0.0  # the yearly rate at which installments are discounted
    # Where its buyer wants the amount high, the cost is the most that the seller gives, and the budget a least.
    domain: Domain = MARKETPLACE

    @property
    def items(self) -> tuple[Item, ...]:
        """The one that the buyer wants, then its substitutes."""
        return Item(self.title, self.description, self.price, self.cost), *self.substitutes


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("should be [lowest, highest].")
    return pair


_Fraction = Annotated[Number, Field(gt=0, lt=1)]
_Multiple = Annotated[Number, Field(gt=0, le=10)]


class ScenarioSettings(Settings):
    train: Annotated[Count, Field(le=MOST)] = 20
    holdout: Annotated[Whole, Field(ge=0, le=MOST)] = 40
    holdout_at_least: Count | None = None  # None: all of them
    seed: Whole = 0
    price_range: Annotated[tuple[Number, Number], AfterValidator(_ascending)] | None = None
    categories: Several[str] | None = None
    cost_range: Annotated[tuple[_Fraction, _Fraction], AfterValidator(_ascending)] = (0.5, 0.7)
    budget_range: Annotated[tuple[_Multiple, _Multiple], AfterValidator(_ascending)] | None = None

    @property
    def fewest_held_out(self) -> int:
        return min(self.holdout_at_least or self.holdout, self.holdout)


DRAWS = 100  # where a table's ranges overlap, at a budget above the cost


class Values(NamedTuple):
    cost: float
    budget: float
    cost_range: Range
    budget_range: Range


def values_of(
    listing: Listing,
    name: str,
    seed: int,
    cost_shares: Range,
    budget_shares: Range | None,
    domain: Domain = MARKETPLACE,
) -> Values:
    """Shares are of the listed price. Without `budget_shares`, the listed price is the budget."""
    price, budget, budgets = listing.price, listing.budget, listing.budget_range
    costs = _unknown(listing.cost, price) if listing.cost else _scaled(cost_shares, price, domain)
    costs = listing.cost_range or costs
    if not budget and not budgets and budget_shares:
        dearest = listing.cost or domain.best_for("seller", *costs)
        budgets = _clear_of(dearest, _scaled(budget_shares, price, domain), price, domain)
    elif not budgets:
        budgets = _unknown(budget := budget or price, price)
    nearest = domain.exact(price - domain.sign * domain.least_step)
    for attempt in range(DRAWS if listing.cost_range or not budget else 1):
        draws = uniforms(seed, "cost", f"{name}/{attempt}" if attempt else name)
        cost = listing.cost or domain.best_for("buyer", _drawn(costs, draws[0], price, domain), nearest)
        if domain.prefers("seller", drawn := budget or _drawn(budgets, draws[1], price, domain), cost):
            break
    return Values(cost, drawn, _exact(costs, domain), _exact(budgets, domain))


def _clear_of(cost: float, budgets: Range, price: float, domain: Domain) -> Range:
    """A range that reaches to the cost is moved, to start halfway from there to the price."""
    if all(domain.prefers("seller", end, cost) for end in budgets):
        return budgets
    far = domain.best_for("seller", price, *budgets)
    return _ordered((cost + far) / 2, far)


def _scaled(shares: Range, price: float, domain: Domain) -> Range:
    return _ordered(domain.at_share(shares[0], price), domain.at_share(shares[1], price))


def _ordered(one: float, other: float) -> Range:
    return min(one, other), max(one, other)


def _unknown(value: float, price: float) -> Range:
    """A range for a value that the table gives outright. It must not give the value away."""
    return 0.0, math.ceil(value / price) * price


def _drawn(ends: Range, draw: float, price: float, domain: Domain) -> float:
    """As round as a person's own limit would be, if the range has room for that."""
    value = ends[0] + (ends[1] - ends[0]) * draw
    nearest, step = domain.round(value, price), domain.usual_step(price)
    rounded = (domain.exact(one) for one in (nearest, nearest - step, nearest + step))
    return next((one for one in rounded if one > 0 and ends[0] <= one <= ends[1]), domain.exact(value))


def _exact(ends: Range, domain: Domain) -> Range:
    return domain.exact(ends[0]), domain.exact(ends[1])


def make_scenarios(source: Source, settings: ScenarioSettings) -> Sequence[Scenario]:
    """One scenario for each distinct listing that passes the filters, in an order that only the seed decides."""
    listings, (low, high) = source.listings, settings.price_range or (0, math.inf)
    kept = (low <= listings.column("price")) & (listings.column("price") <= high)
    if settings.categories:
        known, wanted = set(listings.column("category")), {name.strip().casefold() for name in settings.categories}
        if unknown := wanted - known:
            choices = ", ".join(sorted(known - {""})[:20]) or "none"
            raise InputError(f"scenarios.categories: {source.name} has no {min(unknown)!r}. Its categories: {choices}.")
        kept &= np.array([name in wanted for name in listings.column("category")])
    listings = listings.select(kept)
    return _Scenarios(listings.select(split_order(listings, settings.seed)), settings, source.domain)


class _Scenarios(Sequence[Scenario]):
    """Each is made when it is asked for."""

    def __init__(self, listings: Listings, settings: ScenarioSettings, domain: Domain) -> None:
        self._listings, self._settings, self._domain = listings, settings, domain

    def __len__(self) -> int:
        return len(self._listings)

    @overload
    def __getitem__(self, row: int) -> Scenario: ...

    @overload
    def __getitem__(self, row: slice) -> Sequence[Scenario]: ...

    def __getitem__(self, row: int | slice) -> Scenario | Sequence[Scenario]:
        if isinstance(row, slice):
            return _Scenarios(self._listings[row], self._settings, self._domain)
        return _scenario(self._listings[row], self._settings, self._domain)


def _scenario(listing: Listing, settings: ScenarioSettings, domain: Domain) -> Scenario:
    name, price = scenario_id(listing), listing.price
    cost, budget, *ranges = values_of(listing, name, settings.seed, settings.cost_range, settings.budget_range, domain)
    hoped = sum(listing.cost_range) / 2 if listing.cost_range else domain.at_share(TARGET_SHARE, price)
    target = domain.best_for("buyer", listing.target or domain.round(hoped, price), budget)
    described = (name, listing.title, listing.description, listing.category)
    personas = (listing.buyer_persona, listing.seller_persona)
    return Scenario(*described, price, cost, target, budget, ranges[0], ranges[1], *personas, domain=domain)
