"""Listings, and the scenarios made from them."""

from evoemo.market.listing import Listing, Listings, Range, Source
from evoemo.market.merit import Parts, Weights, parts
from evoemo.market.prices import amounts_in, numbers_in, read_price, round_price
from evoemo.market.reading import TableSettings
from evoemo.market.regimes import MOST_MONTHS, Regime, discount, present_value
from evoemo.market.scenarios import BaseScenario, Item, Scenario, ScenarioSettings, make_scenarios
