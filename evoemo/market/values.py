"""Each side's private limit, where a listing leaves it open, and the range that the other side knows it by."""

import math
from typing import NamedTuple

from evoemo.market.listing import Listing, Range
from evoemo.seeds import uniforms

DRAWS = 100  # where a table's ranges overlap, at a budget above the cost


class Values(NamedTuple):
    cost: float
    budget: float
    cost_range: Range
    budget_range: Range


def values_of(listing: Listing, name: str, seed: int, cost_shares: Range, budget_shares: Range | None) -> Values:
    """Shares are of the listed price. Without `budget_shares`, the listed price is the budget."""
    price = listing.price
    costs = listing.cost_range or (_unknown(listing.cost, price) if listing.cost else _scaled(cost_shares, price))
    budget, budgets = listing.budget, listing.budget_range
    if not budget and not budgets and budget_shares:
        budgets = _above(listing.cost or costs[1], _scaled(budget_shares, price), price)
    elif not budgets:
        budgets = _unknown(budget := budget or price, price)
    for attempt in range(DRAWS if listing.cost_range or not budget else 1):
        draws = uniforms(seed, "cost", f"{name}/{attempt}" if attempt else name)
        cost = listing.cost or min(_within(costs, draws[0]), round(price - 0.01, 2))
        if (drawn := budget or _within(budgets, draws[1])) > cost:
            break
    return Values(cost, drawn, _in_cents(costs), _in_cents(budgets))


def _above(cost: float, budgets: Range, price: float) -> Range:
    """A range that reaches down to the cost is raised, to start halfway from there to the price."""
    if budgets[0] > cost:
        return budgets
    top = max(price, budgets[1])
    return (cost + top) / 2, top


def _scaled(shares: Range, price: float) -> Range:
    return shares[0] * price, shares[1] * price


def _unknown(value: float, price: float) -> Range:
    """A range for a value that the table gives outright. It must not give the value away."""
    return 0.0, math.ceil(value / price) * price


def _within(ends: Range, draw: float) -> float:
    return round(ends[0] + (ends[1] - ends[0]) * draw, 2)


def _in_cents(ends: Range) -> Range:
    return round(ends[0], 2), round(ends[1], 2)
