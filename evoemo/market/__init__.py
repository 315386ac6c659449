"""Listings, and the scenarios made from them."""

from evoemo.market.listing import Listing, Listings, Range, Source
from evoemo.market.merit import Parts, Weights, parts
from evoemo.market.numbers import amounts_in, numbers_in
from evoemo.market.prices import read_amount
from evoemo.market.reading import TableSettings
from evoemo.market.regimes import MOST_MONTHS, Regime, discount, present_value
from evoemo.market.scenarios import BaseScenario, Item, Scenario, ScenarioSettings, make_scenarios
