import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import evoemo
from evoemo.comparison.verdicts import Observation, compare_pairs
from evoemo.policy import baselines
from evoemo.scoring.objectives import ratio_reward
from evoemo.stats.significance import unpaired_p
from evoemo.workflows.evolve.race import race
from evoemo.workflows.evolve.reader import RunReader
from tests.loopback import EMOTIONS, LIKED
from tests.support import SMALL


def test_the_race_drops_clear_losers_early_and_overturns_a_lucky_leader():
    truth, noise = {"anger": 0.2, "fear": 0.5, "sadness": 0.52, "disgust": None}, np.random.default_rng(0)

    def play(alive, _, count):
        return {p.id: [truth[p.id] and truth[p.id] + x for x in noise.normal(0, 0.05, count)] for p in alive}

    standings = race([baselines()[name] for name in truth], 300, play)
    assert (standings[0].id, standings[0].rounds > 1) == ("sadness", True)
    assert {one.id: one.rounds for one in standings[2:]} == {"anger": 1, "disgust": 1}
    assert sum(one.negotiations for one in standings) <= 300


def test_held_out_scenarios_never_influence_the_choice(run):
    assert evoemo.evolve(SMALL, "other", {"scenarios.holdout": 50}).best == run.best


def test_differences_are_paired_and_clustered_by_listing(run):
    result = evoemo.compare(run, {"compare.repeats": 3, "scenarios.holdout": 15})
    assert list(result["arms"]) == ["evolved", "vanilla", "uniform", *EMOTIONS]
    reader, rewards = RunReader("run"), {}
    for one in reader.comparison_transcripts(reader.comparisons[-1]):
        rewards.setdefault(one.policy, {}).setdefault(one.scenario.id, []).append(ratio_reward(one))
        assert one.scenario.id not in run.best.trained_on
    means = {arm: [np.mean(listing) for listing in listings.values()] for arm, listings in rewards.items()}
    for arm, versus in result["versus"].items():
        test = stats.ttest_rel(means["evolved"], means[arm])
        low, high = test.confidence_interval()
        assert versus["p"] == pytest.approx(test.pvalue)
        assert 0 <= min(low - versus["low"], versus["high"] - high) + 1e-12 < (high - low) / 10
        unclear = versus["p_adjusted"] >= 0.05 or versus["low"] <= 0 <= versus["high"]
        assert (versus["verdict"] == "unclear") == unclear == bool(versus["scenarios_needed"])
    assert min(v["p_adjusted"] for v in result["versus"].values()) == 9 * min(v["p"] for v in result["versus"].values())


def test_a_verdict_that_hinges_on_voids_is_unclear():
    other = [Observation(str(n), {"reward": 0.3}, None, None, 1) for n in range(20)]
    own = [Observation(str(n), None if n < 8 else {"reward": 0.4 + n / 1000}, None, None, 1) for n in range(20)]
    versus = compare_pairs({"vanilla": (own, other)}, "holm")["vanilla"]
    assert (versus.p_adjusted < 0.001, versus.verdict, versus.hinges_on_voids) == (True, "unclear", True)


def test_a_t_test_alone_gives_no_verdict_where_a_few_failed_deals_skew_the_differences():
    other = [Observation(str(n), {"reward": 0.3}, None, None, 1) for n in range(40)]
    own = [Observation(str(n), {"reward": 0.0 if n < 2 else 0.345}, None, None, 1) for n in range(40)]
    versus = compare_pairs({"vanilla": (own, other)}, "holm")["vanilla"]
    assert (versus.p < 0.05, versus.low < 0, versus.verdict) == (True, True, "unclear")


@pytest.mark.parametrize("method", ["guided", "genetic"])
@pytest.mark.slow
def test_a_policy_does_not_differ_from_its_own_file_and_is_not_played_twice(server, method):
    run = evoemo.evolve(server.experiment(search={"method": method}, scenarios={"holdout": 4}), "run")
    before = server.answered
    result = evoemo.compare(run, {"compare.policies": "run/best.json", "compare.baselines": "vanilla"})
    assert [result["versus"]["run"][key] for key in ("difference", "low", "high", "verdict")] == [0, 0, 0, "unclear"]
    assert (result["arms"]["run"], server.answered) == (result["arms"]["evolved"], before)


def test_a_policy_plays_the_same_under_any_name():
    first = evoemo.evolve(SMALL, "first", {"search.method": "genetic"})
    second = evoemo.evolve(SMALL, "second", {"search.generations": 1})
    as_a_file = evoemo.compare(second, {"compare.policies": "first/best.json"})["arms"]["first"]
    assert as_a_file == first.summary()["holdout"]["arms"]["evolved"]


def test_a_favoured_finalist_loses_the_race_only_clearly():
    def winner(gap):
        def play(alive, _, count):
            return {"anger": [0.0] * count, "fear": [gap + (-1) ** case for case in range(count)]}

        finalists = [baselines()["anger"], baselines()["fear"]]
        return [race(finalists, 120, play, favoured=favoured)[0].id for favoured in (False, True)]

    assert (winner(0.05), winner(3)) == (["fear", "anger"], ["fear", "fear"])


def test_finalists_with_different_worst_sellers_are_not_paired_by_position():
    """Fear trails by a steady 0.1 only if unrelated cases are lined up. The spread among cases is far larger."""

    def play(alive, start, count):
        cases = range(start, start + count)
        lowest = {"anger": (0, 0.0), "fear": (1, -0.1)}
        return {
            one.id: [lowest[one.id][1] + (-1) ** (n // 2) if n % 2 == lowest[one.id][0] else 9 for n in cases]
            for one in alive
        }

    standings = race([baselines()["fear"], baselines()["anger"]], 120, play, favoured=True, sellers=2)
    assert [(one.id, one.rounds) for one in standings] == [("fear", 3), ("anger", 3)]


@pytest.mark.slow
def test_the_unpaired_test_is_welchs():
    from scipy.stats import ttest_ind

    one, other = [0.1, 0.4, 0.2, 0.9], [0.8, 0.7, 0.9, 1.0, 0.85]
    assert unpaired_p(one, other) == pytest.approx(ttest_ind(one, other, equal_var=False).pvalue)


def test_looks_are_counted_and_a_repeated_one_is_no_new_look(run):
    looks = [evoemo.compare(run, changes)["looks"] for changes in ({}, {"limits.workers": 2}, {"seed": 5}, {})]
    assert looks == [2, 2, 3, 3]
    assert evoemo.load_run("run").summary()["negotiations"] == run.summary()["negotiations"]


@pytest.mark.parametrize(("factor", "looks"), [(1 + 1e-15, 2), (1 + 1e-6, 3)])
def test_a_policy_that_differs_only_by_rounding_is_no_new_look(run, factor, looks):
    evoemo.compare(run)
    path = max(run.path.glob("comparisons/*/plan.json"))
    plan = json.loads(path.read_text())
    row = plan["arms"]["evolved"]["policy"]["transitions"][0]
    row[row.index(min(row))] *= factor
    path.write_text(json.dumps(plan))
    assert evoemo.compare(run)["looks"] == looks


def test_transfer_to_another_seller_and_of_another_policy(run, caplog):
    other = evoemo.evolve(SMALL, "other", {"scenarios.seed": 1, "scenarios.train": 100})
    fussy = {"name": "fussy", "simulator": {"likes": {"disgust": 4}}}
    result = evoemo.compare(run, {"seller": fussy, "compare.policies": "other/best.json", "scenarios.holdout": 60})
    assert (result["sellers"], result["versus"]["disgust"]["verdict"]) == (["fussy (simulated)"], "worse")
    assert "other" in result["versus"] and "other was trained on" in caplog.text
    assert evoemo.load_run(other.path).summary()["looks"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"search.population": 9}, "belongs to the search"), ({"scenarios.holdout": 500}, "only 118")],
)
def test_an_impossible_comparison_is_refused(run, changes, message):
    with pytest.raises(evoemo.InputError, match=message):
        evoemo.compare(run, changes)


@pytest.mark.slow
def test_a_comparison_is_capped_and_resumed_and_pays_for_nothing_twice(server):
    run = evoemo.evolve(server.experiment(scenarios={"holdout": 4}), "run")
    before, cap = server.answered, server.dollars + 0.05
    assert (evoemo.compare(run, {"limits.dollars": cap})["status"], server.dollars <= cap) == ("stopped", True)
    result = evoemo.compare(run)
    assert (result["looks"], result["arms"][LIKED]["gain"]["value"] > 0) == (2, True)
    reader = RunReader("run")
    new = [
        one for one in reader.comparison_transcripts(reader.comparisons[-1]) if one.policy not in ("evolved", "vanilla")
    ]
    assert server.answered - before == sum(len(one.moves) - 1 for one in new)


def test_people_are_shown_for_the_same_listings_only():
    def dialogue(title, reward, price):
        item = {"Title": title, "Price": 100}
        sides = [{"personal": {"Role": role, "Target": 70}, "item": item} for role in ("buyer", "seller")]
        events = [{"action": "message", "agent": agent} for agent in (0, 1, 0)]
        return {"scenario": {"kbs": sides}, "outcome": {"reward": reward, "offer": {"price": price}}, "events": events}

    played = [dialogue(title, *end) for title in "abc" for end in ((1, 80), (1, 90), (1, 8000), (0, 20))]
    Path("corpus.json").write_text(json.dumps(played))
    run = evoemo.evolve(SMALL, "run", {"listings": "corpus.json", "scenarios": {"train": 1, "holdout": 2}})
    expected = {"listings": 2, "dialogues": 8, "deal_rate": 0.75, "price_share": pytest.approx(0.85), "turns": 2}
    assert evoemo.compare(run)["people"] == expected
