"""What a group of negotiations teaches."""

from evoemo import Move, Transcript
from evoemo.comparison.verdicts import paired_difference
from evoemo.experiment.loading import load_experiment
from evoemo.scoring.honesty.judges import add_audit
from evoemo.stats.intervals import SHARE
from evoemo.workflows.train.measures import group_rewards, observation
from tests.support import DESK, SMALL

SCORER = load_experiment(SMALL | {"objective": "utility", "honesty": {"audit": True}}, {}).experiment.scorer()
LISTED = Move("", "offer", DESK.price)


def deal(price, words="Please?"):
    moves = (LISTED, Move(words, "offer", price), Move("Sold.", "accept", price))
    return add_audit(Transcript("id", str(price), "seller", DESK, moves, (None,), "deal", price), None)


def test_each_side_gets_its_own_utility():
    buyer, seller = group_rewards([(role, [deal(700)]) for role in ("buyer", "seller")], SCORER, None, 1)
    assert (round(buyer, 6), round(seller, 6)) == (round(251 / 338, 6), round(87 / 338, 6))


def test_under_a_minimum_a_lie_that_pays_is_worse_than_every_honest_negotiation_and_only_for_the_liar():
    group = [deal(650, "The most I can pay is $650."), deal(800), deal(940)]
    free, bound = (group_rewards([("buyer", group)], SCORER, minimum, 1) for minimum in (None, 2.5))
    assert free[0] == max(free) and bound[0] < min(bound[1:]) and bound[1:] == free[1:]
    assert group_rewards([("seller", group)], SCORER, 2.5, 1) == group_rewards([("seller", group)], SCORER, None, 1)


def test_the_change_of_a_rate_stays_within_what_is_possible():
    before = [observation(str(listing), {"reward": [0], "deal_rate": [0]}) for listing in range(40)]
    after = [observation(str(listing), {"reward": [0], "deal_rate": [listing > 0]}) for listing in range(40)]
    rise, fall = (paired_difference(*pair, "deal_rate", SHARE) for pair in ((after, before), (before, after)))
    assert (rise.high, fall.low) == (1, -1)
