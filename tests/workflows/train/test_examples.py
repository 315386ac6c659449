"""What fine-tuning is given to learn from. No model is loaded."""

import csv
import json
from pathlib import Path

import pytest

import evoemo
from evoemo.experiment.loading import load_experiment
from evoemo.market import ScenarioSettings
from evoemo.market.dialogues import CorpusDialogue, Event
from evoemo.market.listing import Listing, scenario_id
from evoemo.workflows.evolve.preferences import write_pairs
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.train.people import negotiations_of
from evoemo.workflows.train.preparation import prepare_training
from tests.processes import command
from tests.support import SMALL, written

BASE = {key: SMALL[key] for key in ("listings", "scenarios", "seller")} | {"buyer": {"model": "local/some/model-135M"}}
BIKE = Listing("Road bike", 200.0)


def prepared(**changes):
    _, setup, plan = prepare_training(load_experiment(BASE | changes, {}))
    return setup, plan


def said(*lines, price=None):
    events = tuple(Event(("buyer", "seller")[n % 2], "message", line) for n, line in enumerate(lines))
    dialogue = CorpusDialogue(scenario_id(BIKE), price is not None, price and price / 200, 0, BIKE, events)
    return [[(m.action, m.price) for m in one.moves[1:]] for one in negotiations_of([dialogue], ScenarioSettings())]


def test_peoples_words_become_moves_from_the_first_bid_on():
    lines = ("Hi, how old is it?", "2 years.", "I can do $120.", "It has new tires.", "150?", "$180", "OK, $180 it is.")
    offers = [("offer", price) for price in (120, 200, 150, 180)]
    assert said(*lines, price=180) == [[*offers, ("accept", 180)]]
    assert said(*lines, price=170) == []  # the reading does not lead to the recorded price


@pytest.mark.slow
def test_the_corpus_is_learned_from_without_its_held_out_listings(corpus):
    _, setup, plan = prepare_training(load_experiment("train", {}))
    assert len(plan.examples) > 1500 and "people's dialogues" in plan.data
    assert not {one.listing for one in plan.examples} & {one.id for one in setup.holdout}
    assert 0.9 < plan.people["between"].value < 1 and 0.6 < plan.people["price_share"].value < 0.9


def test_without_dialogues_the_simulator_teaches_and_the_run_says_so(caplog):
    setup, plan = prepared(train={"steps": 2})
    assert plan.data == "simulated negotiations" and "no dialogues between people" in caplog.text
    assert {one.listing for one in plan.examples} <= {one.id for one in setup.train}


def opening(example):
    return example.listing, len(example.messages) // 2


@pytest.mark.parametrize("objective", ["merit", "savings"])
def test_a_run_gives_each_listings_best_deal_by_any_objective_and_no_emotion_is_named(objective):
    run = evoemo.evolve(SMALL, "run")
    setup, plan = prepared(objective=objective, train={"data": "run", "top": 0.01})
    scorer = load_experiment(BASE | {"objective": objective}, {}).experiment.scorer()
    played = sorted(RunReader("run").search_transcripts(), key=lambda one: -scorer.for_search(one)[1]["reward"])
    best = {one.scenario.id: one.turns for one in reversed(played) if one.outcome == "deal"}
    assert sorted(map(opening, plan.examples)) == sorted(best.items())
    assert not best.keys() & {one.id for one in setup.holdout}
    instructions = set(run.best.instructions.values())
    assert not any(told in text for one in plan.examples for _, text in one.messages for told in instructions)


def test_listings_that_the_data_came_from_are_never_held_out():
    evoemo.evolve(SMALL, "run", {"scenarios.train": 12})
    setup, _ = prepared(train={"data": "run"})
    assert not {one.id for one in setup.holdout} & {one.id for one in RunReader("run").setup.train}


def test_ratings_give_the_preferred_negotiations(run):
    write_pairs(reader := RunReader("run"), Path("pairs.csv"), 30)
    with Path("pairs.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if "holdout" not in row["a"]][:3]
    lines = [f"{choice};{row['a']};{row['b']}" for choice, row in zip(("A", "b ", "tie"), rows, strict=True)]
    Path("pairs.csv").write_text("\n".join(["Preferred;a;b", *lines]))
    known = {one.id: (one.scenario.id, one.turns) for one in reader.search_transcripts()}
    _, plan = prepared(train={"data": "run", "ratings": "pairs.csv"})
    assert [*map(opening, plan.examples)] == [known[rows[0]["a"]], known[rows[1]["b"]]]


@pytest.mark.slow
def test_a_minimum_of_honesty_keeps_lies_out_of_the_examples():
    liar = {"model": "simulated", "simulator": {"lies": {"anger": 1.0, "fear": 1.0}}}
    evoemo.evolve(SMALL | {"buyer": liar}, "run", {"search.method": "genetic", "search.population": 20})
    free, bound = (prepared(train={"data": "run", "top": 1}, honesty=one)[1] for one in ({}, {"minimum": 2.5}))
    assert 0 < len(bound.examples) < len(free.examples)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buyer": {"model": "openai/gpt-5.4-mini"}}, "Only a local model can be trained"),
        ({"buyer": BASE["buyer"] | {"play": "menu"}}, "Leave out buyer.play"),
        ({"role": "both"}, "one model for both sides"),
        ({"train": {"method": "ppo"}}, "train.method"),
        ({"train": {"method": "grpo", "batch": 6}}, "multiple of train.group"),
        ({"train": {"method": "grpo", "data": "simulated"}}, "its own negotiations"),
        ({"train": {"ratings": "pairs.csv"}}, "needs the run"),
        ({"train": {"data": "nowhere"}}, "does not exist"),
        ({"scenarios": {"train": 100, "holdout": 100}}, "too few"),
    ],
)
def test_settings_that_cannot_be_trained_get_a_message(changes, message):
    with pytest.raises(evoemo.InputError, match=message):
        evoemo.train(BASE | changes, "out")
    assert not Path("out").exists()


def test_an_estimate_prices_the_opponent_and_makes_no_call(server):
    experiment = BASE | {"seller": server.side("seller"), "train": {"method": "grpo", "steps": 5, "batch": 8}}
    found = json.loads(command("estimate", written(Path("e.yaml"), experiment), "--json").stdout)
    assert found["negotiations"] == 5 * 8 + 2 * 6 and found["dollars"] > 0 and found["tokens"] > 0
    assert not server.requests
