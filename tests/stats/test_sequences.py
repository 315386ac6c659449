import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo.stats.sequences import Units, confidence_sequence


def sequence(control, low, high=None, covariate=None, chance=0.2):
    blank = np.full(len(low), np.nan)
    ends = (low, low if high is None else high)
    return confidence_sequence(
        Units(control, np.full(len(low), chance), *ends, blank if covariate is None else covariate)
    )


@pytest.mark.parametrize("draw", [lambda rng: rng.normal(1000, 1, 2000), lambda rng: 1.0 * (rng.random(2000) < 0.03)])
def test_it_holds_the_mean_gain_so_far_at_every_look_while_that_grows(draw):
    rng, gains, misses = np.random.default_rng(0), np.linspace(0, 0.2, 2000), 0
    truth = gains.cumsum() / np.arange(1, 2001)
    for _ in range(200):
        control = rng.random(2000) < 0.2
        path = sequence(control, draw(rng) + gains * ~control)
        misses += ((path.low > truth) | (path.high < truth)).any()
    assert misses <= 10 and path.high[-1] - path.low[-1] < 0.4


@pytest.mark.parametrize("early_noise", [0, 0.01])
@pytest.mark.parametrize("is_one_open", [False, True])
def test_a_quiet_beginning_doesnt_hide_what_came_later(early_noise, is_one_open):
    rng = np.random.default_rng(0)
    control = rng.random(1000) < 0.2
    low = np.where(np.arange(1000) < 200, early_noise * rng.random(1000), rng.random(1000) + ~control)
    low[5], high = 0, low.copy()
    high[5] = 2 * is_one_open
    path = sequence(control, low, high)
    assert path.telling == 999 and path.at(path.telling).low > 0


def test_a_known_price_narrows_it():
    rng = np.random.default_rng(0)
    control, prices = rng.random(1000) < 0.2, rng.uniform(100, 5000, 1000)
    rewards = prices * rng.normal(0.1, 0.01, 1000)
    plain, adjusted = (
        np.ptp([one.low[-1], one.high[-1]]) for one in (sequence(control, rewards, covariate=x) for x in (None, prices))
    )
    assert adjusted < plain / 2


@given(st.integers(0, 2**32), st.floats(1e-6, 1e9), st.floats(-100, 100))
def test_it_follows_the_rewards_scale_and_not_their_level(seed, scale, level):
    rng = np.random.default_rng(seed)
    control, rewards = rng.random(200) < 0.5, rng.random(200)
    plain, moved = (sequence(control, x, chance=0.5) for x in (rewards, scale * (rewards + level)))
    assert [end[-1] / scale for end in moved[:3]] == pytest.approx([end[-1] for end in plain[:3]], abs=1e-9)
