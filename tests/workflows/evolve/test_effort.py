"""One number sets the effort, and a run says why it ended."""

import pytest

import evoemo
from tests.search.test_turns import fond_of
from tests.support import SMALL, TINY, lead_of, result_of

USUAL = SMALL | {"search": {}}
BUDGETED = SMALL | {"search": {"population": 4}, "limits": {"negotiations": 24}}


def ending(run):
    found = run.summary()["ending"]
    return found["reason"], found["negotiations"]


def test_a_budget_is_used_past_the_usual_generations():
    run = evoemo.evolve(
        BUDGETED, "run", {"search.method": "genetic", "search.patience": None, "limits.negotiations": 200}
    )
    assert len(run.summary()["generations"]) > 5 and ending(run)[0] == "budget" and ending(run)[1] > 180
    assert "used its budget" in lead_of("run")


def test_a_higher_budget_takes_the_place_of_generations_that_were_played(run):
    assert ending(run)[0] == "generations"
    extended = evoemo.resume(run, {"limits.negotiations": 150})
    assert ending(extended)[0] == "budget" and 150 - 2 * 18 < ending(extended)[1] <= 150


def test_generations_that_stop_a_search_short_of_its_budget_are_named():
    run = evoemo.evolve(BUDGETED, "run", {"search.generations": 1, "search.race": 0})
    assert ending(run) == ("generations", 8) and "ended the search after 8 negotiations of 24" in lead_of("run")
    assert ending(evoemo.resume(run, {"search.generations": None})) == ("budget", 24)


@pytest.mark.slow
def test_an_extended_run_gets_the_race_and_the_result_of_one_that_had_that_budget_from_the_start():
    part = evoemo.evolve(USUAL, "part", {"limits.negotiations": 100})
    assert not any(one["negotiations"] for one in part.summary()["race"])
    whole = evoemo.evolve(USUAL, "whole", {"limits.negotiations": 500})
    extended = evoemo.resume(part, {"limits.negotiations": 500})
    assert (
        any(one["negotiations"] for one in whole.summary()["race"])
        and result_of(extended)[0][1:] == result_of(whole)[0][1:]
    )


@pytest.mark.slow
def test_a_search_that_has_settled_says_so_and_leaves_the_rest():
    changes = {"seller.simulator": fond_of(fear=3), "search": {"patience": 3}, "limits.negotiations": 5000}
    run = evoemo.evolve(BUDGETED, "run", changes)
    assert ending(run)[0] == "settled" and ending(run)[1] < 1000 and "more would gain little" in lead_of("run")


def test_an_extended_run_keeps_its_earlier_winner_and_sets_the_new_one_against_it():
    changes = {"seller.simulator": fond_of(surprise=3), "search": TINY | {"population": 4}, "scenarios.holdout": 30}
    first = evoemo.evolve(SMALL, "run", changes)
    best, reward = first.best, first.summary()["holdout"]["arms"]["evolved"]["reward"]
    summary = evoemo.resume(first, {"search.generations": 6}).summary()
    earlier, gained = summary["earlier"], summary["holdout"]["arms"]["evolved"]["reward"] - reward
    assert evoemo.load_policy(earlier["file"]) == best and earlier["difference"] == pytest.approx(gained) != 0
    assert "the run's earlier winner" in lead_of("run")


@pytest.mark.parametrize(("second", "advised"), [("anger", True), ("fear", False)])
@pytest.mark.slow
def test_reactions_are_advised_where_words_give_sellers_away(second, advised):
    likes = {"fear": -2, "anger": -2}
    sellers = [
        {"name": manner, "simulator": fond_of(**likes | {liked: 2}) | {"manner": manner}}
        for manner, liked in (("warm", "fear"), ("gruff", second))
    ]
    evoemo.evolve(USUAL, "run", {"sellers": sellers, "limits.negotiations": 300})
    assert ("try search.reactive: true" in lead_of("run")) == advised
    assert ("don't look worth turning on" in lead_of("run")) != advised


def test_a_source_that_is_too_small_holds_out_what_is_left_where_that_is_allowed():
    changes = {"search": TINY, "scenarios": {"train": 110, "holdout": 240, "holdout_at_least": 5}}
    run = evoemo.evolve(SMALL, "run", changes)
    compared = evoemo.compare(run, {"compare.baselines": "fear"})
    assert (
        5
        <= compared["arms"]["fear"]["negotiations"]
        == run.summary()["holdout"]["arms"]["evolved"]["negotiations"]
        < 20
    )
    with pytest.raises(evoemo.InputError, match=r"is 110 \+ 30"):
        evoemo.evolve(SMALL, "other", changes | {"scenarios.holdout_at_least": 30})
