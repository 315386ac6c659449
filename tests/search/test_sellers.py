"""Sellers that are faint, unlike each other, or too many to meet."""

import numpy as np
import pytest

import evoemo
from benchmarks.attainable import policy_of
from benchmarks.families import FaintSeller, PatternSeller
from benchmarks.rivals import ours
from benchmarks.worlds import World
from evoemo.agents.settings import SellerSimulator
from evoemo.agents.simulated import SimulatedSeller
from evoemo.policy import EMOTIONS, baselines
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.posterior import Posterior
from tests.search.test_turns import fond_of, shown
from tests.support import SMALL, lead_of

FIXED = [baselines()[emotion] for emotion in EMOTIONS]
OPPOSED = [
    {"name": "soft", "simulator": fond_of(sadness=3, fear=0.8)},
    {"name": "hard", "simulator": fond_of(sadness=-1, fear=0.8)},
]
POOL = [{"name": f"seller {n}", "simulator": fond_of(fear=1 + n / 100)} for n in range(100)]


def world_of(*sellers):
    world = World("single", 0)
    world.sellers = sellers
    return world


def learned(world, policies, cases, **options):
    records = [world.record(policy, case) for policy in policies for case in range(cases)]
    return Posterior(Evidence().add(policies, records), **options)


def test_a_playout_gives_the_gain_that_a_policy_really_has():
    world = World("single", 0)
    posterior, uniform = learned(world, FIXED, 40), world.reward(baselines()["uniform"], "truth", range(300))
    truths = [world.reward(policy, "truth", range(300)) - uniform for policy in FIXED]
    assert np.ptp(truths) > 0.1 and posterior.gains(FIXED, [posterior.mean])[:, 0] == pytest.approx(truths, abs=0.03)


@pytest.mark.slow
def test_the_luck_of_rare_walk_aways_does_not_drown_a_faint_effect():
    shares, walks = dict.fromkeys(EMOTIONS, 0.3) | {"fear": 0.37}, dict.fromkeys(EMOTIONS, 0.04)
    favourites = []
    for seed in range(8):
        world = World("faint", seed)
        world.sellers = [FaintSeller(SellerSimulator(), shares=shares, walks=walks)]
        posterior = learned(world, FIXED, 35)
        favourites.append(FIXED[posterior.gains(FIXED, [posterior.mean]).argmax()].id)
    assert favourites.count("fear") >= 6  # of 8, where chance gives 1


def test_a_pattern_that_was_met_is_valued_above_its_parts():
    world = world_of(PatternSeller(SellerSimulator(temper=-6), EMOTIONS[:3]))
    routes = [(a, b, c, a) for a in range(4) for b in range(4) for c in range(4) if len({a, b, c}) == 3]
    policies = [policy_of(route, EMOTIONS).model_copy(update={"id": str(route)}) for route in routes]
    posterior = learned(world, policies, 3)
    assert routes[posterior.gains(policies, [posterior.mean]).argmax()] == (0, 1, 2, 0)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_one_who_leaves_early_counts_as_much_as_one_who_stays(seed):
    sellers = (SimulatedSeller(SellerSimulator(**fond_of(anger=liking, fear=0.7))) for liking in (1.5, -5))
    world = world_of(*sellers)
    world.seed = seed
    assert "anger" not in shown(ours(world, 200), 2)


@pytest.mark.slow
def test_effects_and_verdicts_come_by_seller_and_the_worst_can_be_the_aim():
    given = SMALL | {"sellers": OPPOSED, "scenarios": {"train": 20, "holdout": 80}}
    search = {"population": 10, "generations": 5, "scenarios_per_policy": 8}
    fond = evoemo.evolve(given, "mean", {"search": search, "sellers.0.simulator.likes.fear": 0.3}).summary()
    effects = {name: {one["emotion"]: one for one in own} for name, own in fond["effects"]["by_seller"].items()}
    assert effects["soft"]["sadness"]["low"] > 0 > effects["hard"]["sadness"]["high"]
    assert "No emotion clearly moves" not in lead_of("mean") and {*fond["move_effects"]["by_seller"]} == {*effects}
    wary = evoemo.evolve(given, "worst", {"search": search | {"aim": "worst"}})
    verdicts = wary.summary()["holdout"]["by_seller"]
    assert "sadness" not in shown(wary.best, 3) and [one["verdict"] for one in verdicts.values()] == ["better"] * 2


def test_a_gain_against_one_seller_is_not_passed_off_as_one_against_both():
    sellers = [OPPOSED[0], {"name": "deaf", "simulator": {"ignore_emotion": True}}]
    changes = {"sellers": sellers, "scenarios.holdout": 60, "buyer.simulator.ignore_temperature": True}
    found = evoemo.evolve(SMALL, "run", changes | {"search.population": 10}).summary()["holdout"]
    assert found["versus"]["vanilla"]["verdict"] == "better"
    assert {name: one["verdict"] for name, one in found["by_seller"].items()} == {"soft": "better", "deaf": "unclear"}
    assert "not clearly different against deaf" in lead_of("run")


@pytest.mark.slow
def test_a_large_pool_is_met_whole_but_for_those_that_are_held_out():
    changes = {
        "sellers": POOL,
        "search": {"population": 2, "generations": None, "patience": None, "race": 0},
        "scenarios.holdout": 50,
    }
    run = evoemo.evolve(SMALL, "run", changes)
    trained, tested = (
        {one.seller for one in run.transcripts() if (one.policy == "evolved") == is_test and one.policy != "vanilla"}
        for is_test in (False, True)
    )
    assert (len(trained), len(tested), trained & tested) == (75, 25, set())
    short = evoemo.evolve(SMALL, "short", changes | {"search.generations": 2, "holdout_sellers": 0})
    assert short.summary()["ending"]["unmet_sellers"] == 94 and "never met 94 training sellers" in lead_of("short")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"search.aim": "worst"}, "needs at least two"),
        ({"sellers": OPPOSED, "holdout_sellers": 2}, "leaves no seller to train on"),
    ],
)
def test_settings_that_would_mean_nothing_are_refused(changes, cause):
    with pytest.raises(evoemo.InputError, match=cause):
        evoemo.evolve(SMALL, "run", changes)
