"""Scenarios: listings with each side's private values, split into training and held-out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from evoemo.errors import InputError
from evoemo.market.listing import Listing, Source
from evoemo.market.prices import tidy
from evoemo.seeds import derive, uniforms
from evoemo.settings import Count, Number, Settings, Whole, as_list

TARGET_SHARE = 0.75  # of the listed price, for a listing without a target: about the corpus's median


@dataclass(frozen=True, slots=True)
class Scenario:
    """One listing, with what each side keeps to itself."""

    id: str
    title: str
    description: str
    category: str
    price: float  # as listed
    cost: float  # the least that the seller takes
    target: float  # what the buyer hopes to pay
    budget: float  # the most that the buyer pays


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("should be [lowest, highest].")
    return pair


_Fraction = Annotated[Number, Field(gt=0, lt=1)]


class ScenarioSettings(Settings):
    train: Count = 20
    holdout: Annotated[Whole, Field(ge=0)] = 40
    seed: Whole = 0
    price_range: Annotated[tuple[Number, Number], AfterValidator(_ascending)] | None = None
    categories: Annotated[tuple[str, ...] | None, BeforeValidator(as_list)] = None
    cost_range: Annotated[tuple[_Fraction, _Fraction], AfterValidator(_ascending)] = (0.5, 0.7)


@dataclass(frozen=True)
class Split:
    train: tuple[Scenario, ...]
    holdout: tuple[Scenario, ...]


def split(source: Source, settings: ScenarioSettings, seen: Collection[str] = ()) -> Split:
    """`seen` has the ids of scenarios that an earlier search trained on. They are never held out."""
    scenarios = eligible(source, settings)
    unseen = [scenario for scenario in scenarios[settings.train :] if scenario.id not in seen]
    if len(scenarios) < settings.train or len(unseen) < settings.holdout:
        filtered = " that pass the filters" if settings.price_range or settings.categories else ""
        if trained := len(scenarios[settings.train :]) - len(unseen):
            filtered += f" ({trained} of them already trained on)"
        raise InputError(
            f"{source.name} has {len(scenarios)} distinct listings{filtered}, but scenarios.train + scenarios.holdout "
            f"is {settings.train} + {settings.holdout}. Lower those, or give more listings."
        )
    return Split(tuple(scenarios[: settings.train]), tuple(unseen[: settings.holdout]))


def eligible(source: Source, settings: ScenarioSettings) -> list[Scenario]:
    """One scenario for each distinct listing that passes the filters, in an order that only the seed decides."""
    low, high = settings.price_range or (0, float("inf"))
    known = {listing.category for listing in source.listings}
    categories = {name.strip().casefold() for name in settings.categories} if settings.categories else known
    if unknown := categories - known:
        choices = ", ".join(sorted(known - {""})[:20]) or "none"
        raise InputError(f"scenarios.categories: {source.name} has no {min(unknown)!r}. Its categories: {choices}.")
    kept = (item for item in source.listings if low <= item.price <= high and item.category in categories)
    scenarios = [_scenario(listing, settings) for listing in _distinct(kept)]
    return sorted(scenarios, key=lambda scenario: (derive(settings.seed, "split", scenario.id), scenario.id))


def _distinct(listings: Iterable[Listing]) -> Iterable[Listing]:
    first: dict[tuple[str, float], Listing] = {}
    for listing in listings:
        first.setdefault(listing.key, listing)
    return first.values()


def scenario_id(listing: Listing) -> str:
    return f"{derive(0, repr(listing.key)):08x}{derive(1, repr(listing.key)) % 16**4:04x}"


def _scenario(listing: Listing, settings: ScenarioSettings) -> Scenario:
    name, price = scenario_id(listing), listing.price
    low, high = settings.cost_range
    drawn = round(price * (low + (high - low) * uniforms(settings.seed, "cost", name)[0]), 2)
    budget = listing.budget or price
    target = listing.target or min(tidy(price * TARGET_SHARE, price), budget)
    cost = listing.cost or min(drawn, round(price - 0.01, 2))
    return Scenario(name, listing.title, listing.description, listing.category, price, cost, target, budget)
