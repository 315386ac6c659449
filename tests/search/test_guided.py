import json
from itertools import pairwise

import numpy as np
import pytest

import evoemo
from evoemo.policy.cues import CUES, Cues
from evoemo.policy.emotions import EMOTIONS
from evoemo.policy.policy import Policy
from evoemo.search.effects.rewards import estimate_effects
from evoemo.search.learning.evidence import cue_table
from evoemo.search.learning.features import HORIZON, features_of
from evoemo.search.learning.paths import sample_paths
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.priors import OPEN
from tests.search.playing import new_search, step
from tests.support import SMALL, result_of


def learned(search):
    return estimate_effects(Posterior(search.state.evidence, cued=True, belief=OPEN))


def route_of(genome):
    route = [genome["first"]]
    for _ in range(3):
        route.append(EMOTIONS[np.argmax(genome["matrix"][EMOTIONS.index(route[-1])])])
    return route


def likeliest_after(policy, emotion):
    return EMOTIONS[int(np.argmax(policy.transitions[EMOTIONS.index(emotion)]))]


@pytest.mark.parametrize("reactive", [False, True])
@pytest.mark.slow
def test_the_paths_behind_a_policys_value_are_those_that_it_really_plays(reactive):
    rng = np.random.default_rng(0)
    shifts = {cue: rng.normal(size=7).tolist() for cue in CUES if reactive}
    policy = Policy(id="p", first="fear", transitions=rng.dirichlet([0.3] * 7, 7).tolist(), reactions=shifts)
    played = []
    for seed in range(1500):
        mood, path = policy.start(seed, listed_price=100), []
        for _ in range(HORIZON):
            path.append(EMOTIONS.index(mood.emotion))
            mood.advance(seller_price=100, buyer_price=95, seller_message="Thanks!")
        played.append(path)
    (sampled,) = sample_paths([policy], cue_table([[Cues(held=1, warm=1)]] * 6000))
    assert np.eye(7)[sampled].mean(axis=0) == pytest.approx(np.eye(7)[played].mean(axis=0), abs=0.05)


def test_a_turns_features_name_its_emotion_its_stage_and_what_came_before():
    features, (fear, anger) = features_of(7), map(EMOTIONS.index, ("fear", "anger"))
    row = features.of_emotions(np.array([fear, fear, anger, fear]), cue_table([[Cues(far=1)]])[0, :4], features.units)[
        3
    ]
    found = {name: {n: x for n, x in enumerate(row[group]) if x} for name, group in features.groups.items()}
    assert {name: group for name, group in found.items() if group} == {
        "emotion": {fear: 1},
        "stage": {fear: 1, 7 + fear: 1, 14 + fear: 1},
        "transition": {7 * anger + fear: 1},
        "previous": {anger: 1},
        "earlier": {fear: 2, anger: 1},
        "repeat": {1: 1, 2: 1},
        "repeated emotion": {fear: 2},
        "far": {fear: 1},
    }


def test_it_finds_a_planted_order_under_noise_and_names_it():
    search, noise = new_search("guided", population=20, opening="neutral"), np.random.default_rng(0)
    liked = {("neutral", "anger"), ("anger", "sadness")}
    for _ in range(5):
        step(search, lambda _, case, played: 9 * case + len(liked & {*pairwise(played)}) + noise.normal(0, 0.3))
    best = search.ranked()[0]
    assert (likeliest_after(best, "neutral"), likeliest_after(best, "anger")) == ("anger", "sadness")
    found = {(one.given, one.emotion) for one in learned(search).transitions if one.clear and one.effect > 0}
    assert ("anger", "sadness") in found  # after a neutral opening, anger's second turn can't be told from its order


@pytest.mark.slow
def test_long_negotiations_that_end_badly_are_not_blamed_on_the_emotions_in_them():
    """Length and reward are one piece of luck here. Plain counts would make every emotion played look harmful."""
    claims = 0
    for seed in range(12):
        search, rng = new_search("guided", seed, population=10), np.random.default_rng(seed)
        for _ in range(4):
            step(search, lambda _, __, played: 1 / len(played), lambda *_, rng=rng: rng.integers(1, 9), cases=8)
        found = learned(search)
        claims += any(one.clear for one in (*found.emotions, *found.transitions, *found.reactions))
        claims += any(len(others) < 6 for others in found.alike.values())
    assert claims <= 1


def test_it_says_which_emotions_it_cannot_tell_apart():
    search, noise = new_search("guided", population=30), np.random.default_rng(1)
    step(search, lambda *given: given[2].count("fear") + given[2].count("anger") + noise.normal(0, 0.5), cases=20)
    found = learned(search)
    assert (found.alike["fear"], found.alike["anger"]) == (("anger",), ("fear",))
    assert found.emotions[0].low < 5 / 7 < found.emotions[0].high  # one point, less the 2/7 of a random emotion


def test_the_temperature_is_searched_too():
    search = new_search("guided", population=10, patience=None)
    for _ in range(8):
        starts = [policy.temperature.start for policy in search.ask()]
        step(search, lambda place, *_, starts=starts: -starts[place])
    assert search.ranked()[0].temperature.start < 0.2


def test_an_emotion_that_causes_voids_is_not_flattered_by_them():
    search = new_search("guided", population=20)
    for _ in range(4):
        step(
            search,
            lambda _, case, played: (
                None if "anger" in played and case else played.count("anger") or 0.1 * played.count("fear")
            ),
        )
    assert likeliest_after(search.ranked()[0], "neutral") != "anger"


def test_the_scale_of_the_objective_changes_nothing():
    policies = []
    for scale in (1, 1000):
        search = new_search("guided")
        for _ in range(2):
            step(search, lambda _, __, played, scale=scale: scale * played.count("fear"))
        policies.append(search.ask()[-1].transitions)
    assert np.array(policies[0]) == pytest.approx(np.array(policies[1]), abs=1e-3)


def test_the_evidence_keeps_only_the_latest_negotiations(monkeypatch):
    monkeypatch.setattr("evoemo.search.learning.evidence.MOST_KEPT", 100)
    search, kept = new_search("guided"), []
    for cases in (5, 6, 7, 50):
        step(search, lambda _, __, played: played.count("fear"), cases=cases)
        kept.append(search.state.evidence.negotiations)
    assert kept == [40, 88, 56, 100]


@pytest.mark.parametrize("method", ["guided", "genetic"])
@pytest.mark.slow
def test_a_new_run_takes_an_earlier_runs_evidence_as_its_prior(method):
    fond = {"seller.simulator": {"likes": {"surprise": 2}, "after": {}, "repetition": 0}}
    first = evoemo.evolve(SMALL, "first", fond | {"search.method": method, "search.population": 30})
    tiny = fond | {"search.generations": 1, "search.scenarios_per_policy": 1, "scenarios.seed": 1}
    heir = evoemo.evolve(SMALL, "heir", tiny | {"search.prior": "first", "search.prior_weight": 0.5})
    founders = json.loads((heir.path / "checkpoints/0000.json").read_text())["search"]["evaluated"]
    assert sum(route_of(one["genome"]).count("surprise") >= 2 for one in founders) >= 5
    assert heir.summary()["effects"]["negotiations"] == 270 / 2 + 6
    assert set(first.best.trained_on) < set(heir.best.trained_on)


def test_a_prior_is_refused_where_it_would_do_nothing(run):
    with pytest.raises(evoemo.InputError, match=r"needs search\.method: guided"):
        evoemo.evolve(SMALL, "heir", {"search.prior": "run", "search.method": "genetic"})


@pytest.mark.parametrize("method", ["guided", "genetic"])
@pytest.mark.slow
def test_a_reactive_and_adaptive_run_resumes_exactly(method):
    changes = {"search.method": method, "search.reactive": True, "search.adaptation": 3, "search.mutation": 0.5}
    whole = evoemo.evolve(SMALL, "whole", changes)
    part = evoemo.evolve(SMALL, "part", changes | {"search.generations": 1})
    assert result_of(evoemo.resume(part, {"search.generations": 3})) == result_of(whole)
    assert evoemo.load_policy("whole").adaptation == 3 and set(whole.best.reactions) == set(CUES)


@pytest.mark.slow
def test_a_reactive_policy_learns_to_tell_two_sellers_apart():
    def seller(manner, liked, disliked):
        return {"name": manner, "simulator": {"manner": manner, "likes": {liked: 2, disliked: -1}, "after": {}}}

    sellers = [seller("warm", "fear", "anger"), seller("gruff", "anger", "fear")]
    search = {"population": 20, "generations": 5, "scenarios_per_policy": 8, "reactive": True}
    policy = evoemo.evolve(SMALL | {"sellers": sellers, "search": search}, "run").best
    for words, fitting in (("Thanks, I appreciate it.", "fear"), ("That is an insult.", "anger")):
        mood = policy.start(0, listed_price=100)
        mood.advance(seller_price=95, buyer_price=55, seller_message=words)
        assert mood.emotion == fitting
