"""Listings, and the scenarios made from them."""

from evoemo.market.listing import Listing, Listings, Range, Source
from evoemo.market.merit import Parts, Weights, parts
from evoemo.market.prices import read_amount
from evoemo.market.reading import TableSettings
from evoemo.market.scenarios import (
    MOST_MONTHS,
    BaseScenario,
    Item,
    Regime,
    Scenario,
    ScenarioSettings,
    discount,
    make_scenarios,
    present_value,
)
