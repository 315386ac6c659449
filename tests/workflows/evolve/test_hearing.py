"""A policy is evolved only in what its side gets of it."""

import json
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError, Move
from tests.loopback import Failure
from tests.processes import command
from tests.support import SMALL, result_of, written

SEARCH = {"method": "genetic", "population": 4, "generations": 3, "scenarios_per_policy": 1, "mutation": 1, "race": 0}


def deaf(message):
    return "No."


def test_a_bot_that_takes_no_instruction_is_refused_a_policy_before_any_call(bot, server):
    http = {"url": bot.url, "price": "answer.price"}
    mediated = {"negotiation": {"mediator": server.side("mediator")}}
    experiments = [
        SMALL | {"buyer": {"http": http}},
        SMALL | {"seller": {"http": http}, "role": "both"},
        SMALL | {"buyer": {"bot": f"{__name__}:deaf"}} | mediated,
    ]
    for experiment in experiments:
        with pytest.raises(InputError, match="takes no `instruction`"):
            evoemo.evolve(experiment, "run")
    file = written(Path("e.yaml"), experiments[0])
    assert all("takes no `instruction`" in command(name, file).stderr for name in ("estimate", "compare"))
    with pytest.raises(InputError, match="takes no `instruction`"):
        evoemo.compare(evoemo.evolve(SMALL, "plain"), {"buyer.http": http})
    assert not (bot.requests or Path("run").exists())


def bid(view):
    return Move("Hello.", "offer", min(view.price * (0.5 + 0.03 * view.turn), view.limit))


def bid_with_feeling(view):
    return bid(view) if view.instruction is not None else None


@pytest.mark.slow
def test_the_simulated_seller_feels_nothing_of_an_emotion_that_the_buyer_never_read():
    def gains(name):
        run = evoemo.evolve(SMALL | {"buyer": {"agent": f"{__name__}:{name}"}}, name)
        return {one["difference"] for one in evoemo.compare(run)["versus"].values()}

    assert gains("bid") == {0} and max(gains("bid_with_feeling")) > 0.01


def schedules(run, generation):
    state = json.loads((run.path / f"checkpoints/{generation:04d}.json").read_text())["search"]
    return {json.dumps(one["schedule"]) for one in state["upcoming"] if one["born"] > generation}


def has_no_temperature(run):
    policy, shown = evoemo.load_policy(run.path), command("show", run.path, "--full").stdout
    assert "temperature.png" not in command("plot", run.path).stdout and "It has no temperature" in shown
    return (policy.temperature, policy.start().temperature, policy.format) == (None, None, 3)


@pytest.mark.slow
def test_a_bot_evolves_and_exports_no_temperature(bot):
    seller = bot.side()
    seller["http"]["body"] = seller["http"]["body"] | {"tone": "{{ instruction }}"}
    run = evoemo.evolve(SMALL | {"seller": seller, "role": "seller", "search": SEARCH}, "run")
    assert has_no_temperature(run) and len(schedules(run, 0) | schedules(run, 1)) == 1


@pytest.mark.slow
def test_a_model_that_turns_out_to_refuse_one_evolves_none_from_then_on_and_resumes_alike(server):
    refusal = Failure(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    server.script = lambda _, body: refusal if "temperature" in body and body["model"] == "buyer" else None
    run = evoemo.evolve(server.experiment(search=SEARCH), "run")
    assert has_no_temperature(run) and len(schedules(run, 0) | schedules(run, 1)) == 1
    before, calls = result_of(run), len(server.requests)
    shutil.rmtree("run/checkpoints")
    assert result_of(evoemo.resume(run)) == before and len(server.requests) == calls


@pytest.mark.slow
def test_a_side_that_gets_a_temperature_keeps_evolving_one(server):
    run = evoemo.evolve(server.experiment(search=SEARCH), "run")
    assert run.best.temperature and run.best.format == 1 and len(schedules(run, 1)) > 1
