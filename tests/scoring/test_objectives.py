import math

import pytest

from evoemo import Scenario, Transcript
from evoemo.scoring.objectives import difference_reward, ratio_reward, savings


@pytest.mark.parametrize(
    ("price", "turns", "expected"),
    [(700, 1, (0.75, 0.75, 0.73)), (800, 4, (0.5, 0.5 / (1 + math.log(4)), 0.42)), (None, 4, (0, 0, 0))],
)
def test_rewards_match_examples_worked_on_paper(price, turns, expected):
    scenario = Scenario("a", "Desk", "", "", price=1000, cost=600, target=750, budget=1000)
    transcript = Transcript("s/p/0", "p", "s", scenario, (), (None,) * turns, "deal" if price else "walk-away", price)
    assert (savings(transcript), ratio_reward(transcript), difference_reward(transcript)) == pytest.approx(expected)
