import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evoemo.policy import EMOTIONS, baselines
from evoemo.search.learning.change import cases_before_change
from evoemo.search.learning.evidence import FOREIGN_UNTIL, FOREIGN_WORTH
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.unpaired import ConversationRecord, unpaired_evidence
from evoemo.search.methods.live import LiveSearch
from evoemo.search.search import StartingPoint

UNIFORM, FIXED = [baselines()["uniform"]], [baselines()[state] for state in EMOTIONS]


def chats(count, seed, direction=1, noise=0.1):
    """Fear gets 2% more off in each turn. The reward is the discount, and much besides."""
    rng, made = random.Random(seed), []
    for _ in range(count):
        emotions, prices = rng.choices(EMOTIONS, k=4), [rng.uniform(100, 5000)]
        for emotion in emotions[:-1]:
            prices.append(prices[-1] * (1 - direction * (rng.uniform(0, 0.03) + 0.02 * (emotion == "fear"))))
        reward = 1 + 2 * abs(1 - prices[-1] / prices[0]) + rng.gauss(0, noise)
        made.append(ConversationRecord((*emotions,), (*prices,), (None,) * 4, reward))
    return made


def favourite(conversations):
    posterior = Posterior(unpaired_evidence(conversations, UNIFORM))
    return EMOTIONS[posterior.gains(FIXED, [posterior.mean]).argmax()]


@pytest.mark.parametrize("direction", [1, -1])
def test_prices_find_an_effect_that_the_rewards_alone_miss_whichever_way_they_move(direction):
    worlds = [chats(100, seed, direction) for seed in range(6)]
    blind = [[replace(one, their_prices=(None,) * 4) for one in own] for own in worlds]
    assert [*map(favourite, worlds)].count("fear") >= 5 > [*map(favourite, blind)].count("fear")


def test_the_size_of_the_price_and_the_group_are_taken_out_of_a_reward():
    plain = chats(200, 0, noise=0.01)
    in_money = [replace(one, reward=one.reward * one.their_prices[0]) for one in plain]
    grouped = [replace(one, reward=one.reward + n % 5, group=str(n % 5)) for n, one in enumerate(plain)]
    scores = [unpaired_evidence(own, UNIFORM).table.scores[:, 0] for own in (plain, in_money, grouped)]
    assert np.corrcoef(scores)[0].min() > 0.9


def test_logs_count_for_little_take_the_runs_units_and_are_gone_once_it_has_its_own_evidence():
    logs = unpaired_evidence([replace(one, reward=1e6 * one.reward) for one in chats(600, 0)], UNIFORM)
    prior = logs.as_prior(1, foreign=True)
    half, whole = (
        prior.followed_by(unpaired_evidence(chats(count, 1), UNIFORM).batches)
        for count in (FOREIGN_UNTIL // 2, FOREIGN_UNTIL)
    )
    assert (prior.negotiations, half.table.weight[:600].sum()) == pytest.approx((FOREIGN_WORTH, FOREIGN_WORTH / 2))
    assert half.table.scores[:600, 0].std() == pytest.approx(half.table.scores[600:, 0].std())
    assert [one.foreign for one in whole.batches] == [False]


AMOUNTS = st.sampled_from([None, 0.0, 1.0, 900.0, 1000.0, -5.0, 1e-300, 1e50, -1e50])
TURNS = st.lists(st.tuples(st.sampled_from(EMOTIONS), AMOUNTS, AMOUNTS), min_size=1, max_size=14)


@pytest.mark.filterwarnings("error")
@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.tuples(TURNS, AMOUNTS, st.sampled_from(["", "a", "b"])), min_size=1, max_size=12))
def test_absurd_prices_and_rewards_still_give_a_generation(given_chats):
    made = [
        ConversationRecord(*zip(*turns, strict=True), reward, group, block=number // 4)
        for number, (turns, reward, group) in enumerate(given_chats)
    ]
    evidence = unpaired_evidence(made, UNIFORM)
    assert cases_before_change(evidence) == 0
    (search := LiveSearch(0, StartingPoint())).learn(evidence)
    assert sum(search.traffic()[0]) == pytest.approx(1)
    assert np.isfinite([member.gain for member in search.state.evaluated]).all()
