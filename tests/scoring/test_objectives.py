import math
from dataclasses import replace

import pytest

import evoemo
from evoemo import Move, Scenario, Transcript
from evoemo.experiment.schema import Experiment
from evoemo.market.scenarios import Item
from evoemo.negotiation.measures import bargaining, merit_parts, savings, utility
from evoemo.scoring.objectives import difference_reward, ratio_reward
from tests.support import SMALL


@pytest.mark.parametrize(
    ("price", "turns", "expected"),
    [(700, 1, (0.75, 0.75, 0.73)), (800, 4, (0.5, 0.5 / (1 + math.log(4)), 0.42)), (None, 4, (0, 0, 0))],
)
def test_rewards_match_examples_worked_on_paper(price, turns, expected):
    scenario = Scenario("a", "Desk", "", "", price=1000, cost=600, target=750, budget=1000)
    transcript = Transcript("s/p/0", "p", "s", scenario, (), (None,) * turns, "deal" if price else "walk-away", price)
    assert (savings(transcript), ratio_reward(transcript), difference_reward(transcript)) == pytest.approx(expected)


CAMERA = Scenario(
    *("c", "Camera", "", ""),
    **{"price": 500, "cost": 300, "target": 350, "budget": 450, "cost_range": (200, 360), "budget_range": (360, 600)},
    substitutes=(Item("Small camera", "", price=400, cost=250, similarity=0.8),),
)


def ended(price, item=0, scenario=CAMERA, **more):
    moves = (Move("", "accept" if price else "walk", price, item),)
    return Transcript("s/p/0", "p", "s", scenario, moves, (None,), "deal" if price else "walk-away", price, **more)


@pytest.mark.parametrize(
    ("price", "item", "parts", "merit"),
    [
        (375, 0, (0.5, 0.625, 1), 0.50695 + 0.55075 + 1.1049),
        (300, 0, (1, 1, 1), 3.0),
        (450, 0, (0, 0.25, 1), 0.2203 + 1.1049),
        (340, 1, (0.55, 0.4, 0.8), 0.557645 + 0.35248 + 0.88392),
        (250, 0, (1, 1, 1), 3.0),
        (520, 0, (0, 0, 1), 1.1049),
        (None, 0, (0, 0, 0), 0),
    ],
)
def test_merit_matches_examples_worked_on_paper(price, item, parts, merit):
    scores = Experiment(objective="merit").scorer()(ended(price, item))
    assert list(scores.values()) == pytest.approx([merit, *parts])


@pytest.mark.parametrize("budget", [300, 250])
def test_a_budget_at_or_below_the_cost_has_no_surplus_and_no_nan(budget):
    assert merit_parts(ended(300, scenario=replace(CAMERA, budget=budget))) == (0, 1, 1)


@pytest.mark.parametrize(
    ("price", "expected"),
    [(375, (0.5, 0.5, 1, 0, 0, 5 / 150)), (480, (-0.2, 1.2, 1, 1, 0.7, 100 / 150)), (None, (0, 0, 0))],
)
def test_utilities_are_not_clipped_and_distances_are_shares_of_the_surplus(price, expected):
    assert list(bargaining(ended(price, simultaneous=True)).values()) == pytest.approx(expected)


def test_a_sellers_reward_is_the_rest_of_the_room():
    deal = ended(450, rival="q")
    assert (ratio_reward(deal), ratio_reward(deal.for_rival()), utility(deal.for_rival())) == (0.25, 0.75, 1)


def huge(transcript):
    return 1e200 * transcript.turns


def large(transcript):
    return 1e48 * transcript.turns


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_reward_too_large_for_the_statistics_stops_the_run_by_name():
    summary = evoemo.evolve(SMALL | {"objective": f"{__name__}:huge"}, "huge").summary()
    assert summary["status"] == "stopped" and "within ±1e+50" in summary["reason"]
    assert evoemo.evolve(SMALL | {"objective": f"{__name__}:large"}, "large").summary()["status"] == "finished"
