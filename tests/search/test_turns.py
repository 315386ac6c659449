"""The guided search on sellers whose turns say much, little or the wrong thing about the objective."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import evoemo
from benchmarks.attainable import route_of
from benchmarks.families import FirmSeller, GrudgingSeller
from benchmarks.rivals import ours
from benchmarks.worlds import World
from evoemo.agents.settings import SellerSimulator
from evoemo.experiment.loading import load_experiment
from evoemo.negotiation.measures import savings
from evoemo.policy import EMOTIONS, Policy, Schedule, baselines
from evoemo.search.learning.paths import without_twins
from evoemo.workflows.sweep.grid import expand_grid
from tests.support import SMALL, result_of

HUNDRED = SMALL | {"search": {}, "limits": {"negotiations": 100}, "scenarios": {"train": 20, "holdout": 0}}


def fond_of(**likes):
    return {"likes": likes, "after": {}, "repetition": 0}


def shown(policy, turns=4):
    mood, emotions = policy.start(0), []
    for _ in range(turns):
        emotions.append(mood.emotion)
        mood.advance()
    return emotions


def against(seller, budget):
    world = World("single", 0)
    world.sellers = [seller]
    return shown(ours(world, budget))


def test_a_hundred_negotiations_give_five_rounds_and_return_a_fixed_emotion():
    run = evoemo.evolve(HUNDRED, "run", {"seller.simulator": fond_of(fear=1.5)})
    assert (len(run.summary()["generations"]), run.summary()["negotiations"], shown(run.best)) == (5, 100, ["fear"] * 4)


def test_an_emotion_that_wins_now_and_costs_more_later_does_not_open():
    seller = GrudgingSeller(SellerSimulator(**fond_of(anger=2, sadness=0.8)), {"anger": 1.5})
    assert against(seller, 200)[:2] == ["sadness"] * 2


def test_it_learns_from_accepting_and_walking_where_no_price_moves():
    assert against(FirmSeller(SellerSimulator(**fond_of(surprise=2.5), temper=-3)), 200)[1:3] == ["surprise"] * 2


def likes_disgust(transcript):
    return savings(transcript) / 10 + transcript.emotions.count("disgust") / transcript.turns


def wants_no_deal(transcript):
    return float(transcript.outcome == "walk-away")


@pytest.mark.parametrize("objective", [likes_disgust, wants_no_deal])
def test_it_breeds_toward_the_objective_and_not_toward_concessions(objective):
    changes = {"seller.simulator": fond_of(fear=1.5, disgust=-2), "objective": f"{__name__}:{objective.__name__}"}
    assert shown(evoemo.evolve(HUNDRED, "run", changes).best)[:3] == ["disgust"] * 3


@pytest.mark.parametrize(
    ("search", "evolved"),
    [
        ({}, True),
        ({"opening": "neutral"}, False),
        ({"method": "genetic"}, False),
        ({"method": "genetic", "opening": "evolved"}, True),
    ],
)
def test_the_opening_is_a_gene_where_it_is_asked_for(search, evolved):
    run = evoemo.evolve(SMALL, "run", {"search": search})
    assert ({one.emotions[0] for one in run.transcripts()} - {"neutral", None} != set()) == evolved
    stored = json.loads(Path("run/experiment.json").read_text())["experiment"]["search"]
    assert stored["opening"] == ("evolved" if evolved else "neutral")


def test_a_neutral_run_drops_the_openings_that_it_inherits(run):
    heir = evoemo.evolve(SMALL, "heir", {"search.start_from": "run", "search.opening": "neutral"})
    assert {one.emotions[0] for one in heir.transcripts()} == {"neutral", None}


@pytest.mark.parametrize(
    ("search", "sizes"),
    [
        ({}, (10, 2, 25)),
        ({"generations": 3}, (10, 2, 3)),
        ({"population": 30}, (30, 2, 25)),
        ({"scenarios_per_policy": 9}, (10, 9, 25)),
        ({"method": "genetic"}, (20, 5, 5)),
    ],
)
def test_a_method_has_one_set_of_default_sizes(search, sizes):
    found = load_experiment({"search": search}).experiment
    assert (found.search.population, found.search.scenarios_per_policy, found.most_generations) == sizes


def test_a_sweep_over_methods_gives_each_its_own_opening_and_all_the_same_sizes():
    cells = expand_grid(load_experiment({"sweep": {"grid": {"search.method": ["guided", "genetic"]}}}).experiment)
    assert [(one.search.opening, one.generation_size) for one in cells.values()] == [("evolved", 100), ("neutral", 100)]


def test_no_generation_holds_two_policies_that_play_alike():
    run = evoemo.evolve(HUNDRED, "run", {"seller.simulator": fond_of(fear=3), "limits.negotiations": 200})
    for path in (run.path / "checkpoints").iterdir():
        genomes = [one["genome"] for one in json.loads(path.read_text())["search"]["evaluated"]]
        policies = [Policy(id="p", first=one["first"], transitions=one["matrix"]) for one in genomes]
        assert len({route_of(policy) for policy in policies}) == 10


def test_twins_differ_only_where_negotiations_hardly_ever_get_to():
    def chain(name, *emotions, start=0.7):
        rows = np.eye(7)
        for before, after in pairwise(emotions):
            rows[EMOTIONS.index(before)] = np.eye(7)[EMOTIONS.index(after)]
        return Policy(id=name, first=emotions[0], transitions=rows.tolist(), temperature=Schedule(start=start))

    first = ("fear", "anger", "sadness")
    policies = [chain("one", *first), chain("late", *first, "disgust"), chain("cold", *first, start=0.2)]
    policies += [baselines()["uniform"], baselines()["uniform"].model_copy(update={"id": "renamed"})]
    assert [one.id for one in without_twins(policies, [3] * 20, 9)] == ["one", "cold", "uniform"]
    assert [one.id for one in without_twins(policies, [8] * 20, 2)] == ["one", "late"]


def test_finalists_that_play_alike_are_not_raced():
    """With one turn and a neutral opening, no two policies can differ."""
    changes = {"negotiation.max_turns": 1, "search.opening": "neutral", "search.schedule": "default"}
    summary = evoemo.evolve(SMALL, "run", changes).summary()
    assert [one["negotiations"] for one in summary["race"]] == [0]


@pytest.mark.parametrize("changes", [{}, {"role": "both"}, {"search.prior": "first"}, {"honesty.minimum": 2}])
@pytest.mark.slow
def test_evidence_is_rebuilt_exactly_from_the_transcripts(changes):
    evoemo.evolve(SMALL, "first")
    whole = evoemo.evolve(SMALL, "whole", changes | {"search.generations": 4})
    evoemo.evolve(SMALL, "part", changes | {"search.generations": 2})
    evoemo.resume("part", {"search.generations": 3})
    assert result_of(evoemo.resume("part", {"search.generations": 4})) == result_of(whole)
