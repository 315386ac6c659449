"""What a run says that it learned: the fitness curve, and what moves whom."""

import random
from pathlib import Path

import numpy as np
import pytest

import evoemo
from evoemo import Move
from evoemo.domain import Terms
from evoemo.policy import EMOTIONS, Schedule, baselines
from evoemo.results.policies import describe_policy
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.effects import describe_moves
from tests.processes import command
from tests.support import SMALL, report_of

RUN = SMALL | {"search": {"generations": 12, "race": 0}, "scenarios": {"train": 24, "holdout": 0}}


def noise(view):
    return random.Random(f"{view.seed} {view.moves}").uniform(-0.05, 0.05)


def anger_gives_in(view):
    """Its anger gives up 10 points more of its own room. Its words show its emotion."""
    own = view.own_offer or 0.1 * view.price
    share = 0.06 + 0.1 * (view.emotion == "anger") + noise(view)
    return Move(str(view.emotion), "offer", round(own + share * (view.limit - own), 2))


def gives_way_to_fear(view):
    """By 15 points of its room. The buyer's concessions move it too, so anger does so through the price alone."""
    bids = [move.price for move in view.moves[1::2]]
    met = (bids[-1] - bids[-2]) / (view.price - bids[-2]) if len(bids) > 1 else 0
    share = 0.1 + 0.15 * (view.moves[-1].message == "fear") + 0.3 * met + noise(view)
    return Move("Well.", "offer", round(view.own_offer - share * (view.own_offer - view.limit), 2))


AGENTS = {"buyer.agent": f"{__name__}:anger_gives_in", "seller.agent": f"{__name__}:gives_way_to_fear"}


@pytest.mark.parametrize("method", ["guided", "genetic"])
@pytest.mark.slow
def test_an_effect_on_the_other_side_is_told_from_one_on_the_policys_own(method):
    changes = {"search.method": method, "search.population": 10, "search.scenarios_per_policy": 2}
    found = evoemo.evolve(
        RUN, "run", AGENTS | changes | {"search.patience": None, "negotiation.max_turns": 3}
    ).summary()["move_effects"]
    for side, emotion, size in (("other", "fear", 0.15), ("own", "anger", 0.1)):
        effects = {one["emotion"]: one["effect"] for one in found[side]["concede"]}
        assert effects == pytest.approx({name: size * ((name == emotion) - 1 / 7) for name in EMOTIONS}, abs=0.02)
    words = describe_moves(RunReader("run").learned.moves, "buyer", Terms())
    assert "The seller concedes more after fear" in words and "itself concedes more with anger" in words
    assert words in command("show", "run", "--full").stdout and words in report_of("run").read_text()


def test_with_too_few_cases_it_says_so():
    run = evoemo.evolve(SMALL, "run", {"search.generations": 1})
    assert (
        "too few negotiations" in command("show", "run", "--full").stdout
        and run.summary()["move_effects"]["other"] == {}
    )


@pytest.mark.slow
def test_no_effect_is_claimed_where_emotion_moves_nobody():
    deaf = {"seller.simulator.ignore_emotion": True, "buyer.simulator.ignore_temperature": True}
    summaries = [evoemo.evolve(RUN, f"{n}", deaf | {"seed": n, "search.generations": 6}).summary() for n in range(8)]
    assert sum("'clear': True" in repr(one) for one in summaries) <= 1
    assert sum(one["gains"][-1]["mean"]["low"] > 0 for one in summaries) <= 1


def by_listing(transcript):
    return transcript.emotions.count("fear") / transcript.turns + 20 * random.Random(transcript.scenario.id).random()


@pytest.mark.slow
def test_the_curve_shows_learning_where_the_raw_scores_show_only_listings():
    summary = evoemo.evolve(RUN, "run", {"objective": f"{__name__}:by_listing"}).summary()
    raw, gains = [one["mean"] for one in summary["generations"]], [one["mean"] for one in summary["gains"]]
    played = [[one for one in evoemo.load_run("run").transcripts() if one.stage.endswith(f"{n:04d}")] for n in (0, 11)]
    truth = [np.mean([one.emotions.count("fear") / one.turns for one in own]) - 1 / 7 for own in played]
    assert np.std(raw) > 2 and gains[-1]["low"] > gains[0]["high"]
    assert [gains[0]["value"], gains[-1]["value"]] == pytest.approx(truth, abs=0.15)


@pytest.mark.slow
def test_reading_a_run_never_imports_its_objective():
    evoemo.evolve(SMALL, "run", {"search.method": "genetic"})
    stored = Path("run/experiment.json")
    stored.write_text(stored.read_text().replace('"savings"', '"absent:objective"'))
    assert evoemo.load_run("run").summary()["gains"] == []
    assert {"fitness.png", "fitness-raw.png"} & {Path(x).name for x in command("plot", "run").stdout.split()} == {
        "fitness.png"
    }


@pytest.mark.parametrize(
    ("start", "decay", "words"),
    [
        (1, 0, "stays at 1.00."),
        (0.05, 0.2, "stays at 0.10."),
        (0.104, 0.238, "stays at 0.10."),
        (0.7, 0.0006, "stays at about 0.70."),
        (0.13, 0.238, "falls from 0.13 to 0.10 by turn 2, and then stays level."),
        (0.7, 0.05, "falls from 0.70 to 0.18 by turn 28, and then stays level."),
    ],
)
def test_a_temperature_is_said_to_fall_only_if_it_does(start, decay, words):
    policy = baselines()["fear"].model_copy(update={"temperature": Schedule(start=start, decay=decay)})
    assert describe_policy(policy, 30).endswith(words)
