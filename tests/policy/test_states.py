import csv
import json
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.policy import colours_of
from evoemo.policy.states import KNOWN_STATES, STATE_SETS
from tests.negotiators import OWN_STATES
from tests.processes import command
from tests.support import SMALL, written

LIKED = {
    "states": OWN_STATES,
    "seller": {"model": "simulated", "simulator": {"likes": {"curious": 3, "confident": -1}}},
}
HOSTED = {"model": "openai/model"}


@pytest.mark.parametrize("method", ["guided", "genetic"])
@pytest.mark.slow
def test_either_search_finds_the_state_that_the_seller_likes(method, caplog):
    search = {"method": method, "population": 12, "generations": 5, "scenarios_per_policy": 6}
    run = evoemo.evolve(SMALL | LIKED | {"search": search, "scenarios": {"train": 20, "holdout": 30}}, "run")
    assert "likes leaves out reluctant" in caplog.text
    shown = [state for one in run.transcripts() if one.policy == "evolved" for state in one.emotions]
    assert max(OWN_STATES, key=shown.count) == "curious"
    assert [*evoemo.compare(run)["arms"]] == ["evolved", "vanilla", "uniform", *OWN_STATES]


@pytest.mark.parametrize("states", [*STATE_SETS, "two", "sixteen"])
@pytest.mark.slow
def test_every_set_is_played_resumed_plotted_and_exported(states, request):
    if states == "sixteen":
        request.getfixturevalue("drawn")
    given = {"two": ["plead", "fear"], "sixteen": [*KNOWN_STATES][-16:]}.get(states)
    names = given or [*STATE_SETS[states]]
    run = evoemo.evolve(SMALL | {"states": {name: f"Be {name}." for name in given} if given else states}, "run")
    assert evoemo.resume(run, {"search.generations": 4}).summary()["best"]["states"] == names
    assert [*run.best.instructions] == names and len(set(colours_of(names).values())) == len(names)
    assert [command(name, "run").returncode for name in ("show", "report", "export")] == [0] * 3
    for row in csv.DictReader(Path("run/negotiations.csv").read_text().splitlines()):
        assert row["policy"] == "vanilla" or len(row["emotions"].split()) == int(row["turns"])


def test_a_probe_sets_each_state_against_the_last():
    file = written(Path("e.yaml"), SMALL | LIKED)
    effects = json.loads(command("probe", file, "--json").stdout)["effects"]
    assert {name: one["verdict"] for name, one in effects.items()} == {"confident": "less", "curious": "more"}


@pytest.mark.slow
def test_a_sweep_sets_two_sets_against_each_other():
    file = written(
        Path("e.yaml"),
        SMALL | {"sweep": {"seeds": [0], "grid": {"states": ["ekman", "tactics", {"plead": "Beg.", "joy": "Smile."}]}}},
    )
    cells = json.loads(command("sweep", file, "--out", "sweep", "--json").stdout)["cells"]
    assert [command(name, "sweep").returncode for name in ("show", "export")] == [0, 0]
    assert ["fear" in cell["arms"] for cell in cells] == [True, False, False] and "hold firm" in cells[1]["arms"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"states": OWN_STATES}, "plays from a menu, which has no words for confident, curious and reluctant"),
        (SMALL | {"states": OWN_STATES}, "seller is simulated, and has no likes for confident, curious and reluctant"),
        (SMALL | {"states": OWN_STATES, "seller": HOSTED}, "buyer is simulated, and has no words for confident"),
        (SMALL | {"states": OWN_STATES, "seller": HOSTED, "role": "seller"}, "buyer is simulated, and has no likes"),
        (SMALL | {"states": {"anger": "a", "sly": "b"}}, "no likes for sly"),
        (SMALL | {"seller": {"simulator": {"likes": {"feer": 1}}}}, "has 'feer', which is no state"),
        (SMALL | {"states": "tactics", "buyer": {"instructions": {"fear": "a"}}}, "has 'fear', which is no state"),
        (SMALL | {"states": "tactics", "compare": {"baselines": "fear"}}, "compare.baselines has no 'fear'"),
        ({"states": "eckman"}, "states should be ekman, plutchik, tactics, attacks, attacks-and-emotions or"),
        ({"states": ["a", "b"]}, "`key: value` pairs"),
        ({"states": {"a": "A"}}, "from 2 to 16 names, not 1"),
        ({"states": {f"s{n}": "A" for n in range(17)}}, "from 2 to 16 names, not 17"),
        ({"states": {"calm": "A", "Calm": "B"}}, "both calm and Calm"),
        ({"states": {"a/b": "A", "c": "B"}}, "should be a name"),
        ({"states": {"a": None, "c": "B"}}, "states.a.instruction is empty"),
        ({"states": {"vanilla": "A", "c": "B"}}, "vanilla is what results call something else"),
    ],
)
def test_states_that_cannot_be_played_are_refused_by_name(given, message):
    with pytest.raises(InputError, match=message):
        load_experiment(given)


def test_a_simulated_side_says_the_words_that_it_is_given():
    states = {"sly": {"instruction": "Be sly.", "remark": "Wink. {Wink}."}, "anger": "Be angry.", "dull": "Be dull."}
    seller = {"model": "simulated", "simulator": {"ignore_emotion": True}}
    run = evoemo.evolve(SMALL | {"states": states, "seller": seller, "search": {"method": "genetic"}}, "run")
    said = {
        (one.emotions[n], move.message.partition(". ")[2])
        for one in run.transcripts()
        for n, move in enumerate(one.moves[1::2])
    }
    assert said == {("sly", "Wink. {Wink}."), ("anger", "Your price is an insult!"), ("dull", "[dull]"), (None, "")}


def test_a_run_keeps_its_states_and_their_order():
    run = evoemo.evolve(SMALL | LIKED, "run")
    reordered = {"states": dict(reversed(OWN_STATES.items()))}
    for go_on in (evoemo.resume, evoemo.compare):
        with pytest.raises(InputError, match="can't change states"):
            go_on(run, reordered)
    with pytest.raises(InputError, match="has the states confident, curious, reluctant"):
        evoemo.evolve(SMALL, "next", {"search.start_from": "run"})
    with pytest.raises(InputError, match="can't play: confident"):
        evoemo.compare(evoemo.evolve(SMALL, "plain"), {"compare.policies": "run/best.json"})


def test_a_policy_of_the_seven_emotions_is_stored_as_it_was_released(run):
    stored = json.loads(Path("run/best.json").read_text())
    assert stored["format"] == 1 and not stored.keys() & {"states", "domain", "buyer_wants", "currency", "language"}


@pytest.mark.slow
def test_the_chip_game_plays_other_states():
    run = evoemo.evolve("chips", "run", {"states": "tactics", "search.generations": 1, "scenarios.holdout": 2})
    assert any("I am standing my ground." in move.message for one in run.transcripts() for move in one.moves)
