import json
import re
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.experiment.loading import load_experiment
from evoemo.workflows.sweep.estimate import estimate_all
from tests.loopback import HANG, Failure, Said, answer
from tests.processes import command
from tests.support import SMALL, result_of, written


@pytest.mark.slow
def test_the_cap_holds_across_resumes_and_loses_nothing(server, clean):
    total = clean.summary()["dollars"]
    server.latency = 0.01
    sides = {side: {"max_tokens": 60} for side in ("buyer", "seller")}
    run = evoemo.evolve(server.experiment(**sides, limits={"dollars": total / 4, "workers": 16}), "run")
    for share in (0.25, 0.5, 0.95):  # the last stops within the held-out check
        run = evoemo.resume(run, {"limits.dollars": total * share})
        assert run.status == "stopped" and "--set limits.dollars=" in run.summary()["reason"]
        assert total * share - 0.004 < server.dollars <= total * share
        assert run.summary()["dollars"] == pytest.approx(server.dollars)
    assert result_of(evoemo.resume(run, {"limits.dollars": 2 * total})) == result_of(clean)
    assert server.dollars == pytest.approx(total)


def test_the_cap_holds_when_every_reply_in_flight_costs_its_worst(server):
    server.latency = 0.05
    server.script = lambda _, body: Said(answer(body), output_tokens=body["max_tokens"])
    run = evoemo.evolve(server.experiment(limits={"dollars": 0.1, "workers": 32}), "run")
    assert run.status == "stopped" and 0.08 < server.dollars <= 0.1 and server.most_busy > 1


def test_a_request_that_timed_out_counts_against_the_cap(server):
    server.script = lambda *_: HANG
    run = evoemo.evolve(server.experiment(limits={"dollars": 0.03, "timeout": 0.3}), "run")
    assert (run.status, len(server.requests), run.summary()["dollars"]) == ("stopped", 2, 0)
    assert 0.02 < run.summary()["dollars_unconfirmed"] <= 0.03


@pytest.mark.slow
def test_an_unknown_price_is_not_zero(server):
    unlisted = {"model": "openai/unlisted", "price": None}
    assert evoemo.evolve(server.experiment(seller=unlisted), "free").summary()["dollars"] is None
    with pytest.raises(evoemo.InputError, match=r"price of openai/unlisted is unknown.*seller\.price"):
        evoemo.evolve(server.experiment(seller=unlisted, limits={"dollars": 1}), "run")
    assert not Path("run").exists()


def test_a_budget_too_small_for_one_generation_is_said_so(server, caplog):
    run = evoemo.evolve(server.experiment(limits={"dollars": 0.001}), "run")
    assert (run.status, server.requests, "too small a budget for one generation" in caplog.text) == (
        "stopped",
        [],
        True,
    )


@pytest.mark.parametrize("mediated", [False, True])
@pytest.mark.slow
def test_the_estimate_is_within_twice_the_truth_and_makes_no_call(server, mediated):
    prose = {"seller": server.side("prose"), "negotiation": {"mediator": server.side("mediator")}}
    search, server.turns = {"generations": 1}, (4, 6)
    experiment = server.experiment(search=search, scenarios={"holdout": 1}, **prose if mediated else {})
    guess = estimate_all(load_experiment(experiment), 5)
    assert not server.requests and guess["assumptions"]
    truth = evoemo.evolve(experiment, "run").summary()
    for key in ("negotiations", "calls", "dollars"):
        assert 0.5 < guess[key] / truth[key] < 2


@pytest.mark.slow
def test_no_more_calls_are_in_flight_than_workers(server, clean):
    server.latency = 0.02
    assert result_of(evoemo.evolve(server.experiment(limits={"workers": 3}), "run")) == result_of(clean)
    assert server.most_busy == 3


DEAR = {"price": {"input": 100, "output": 1000}}


@pytest.mark.slow
def test_a_run_says_its_estimate_and_stops_at_ten_dollars_unless_that_is_lifted(server):
    server.script = lambda _, body: Said(answer(body), output_tokens=500)
    done = command("evolve", written(Path("e.yaml"), server.experiment(buyer=DEAR, seller=DEAR)), "--out", "run")
    assert done.returncode == 3 and 8 < evoemo.load_run("run").summary()["dollars"] <= 10
    assert re.search(r"The run should cost about \$[\d.]+\. The cap is \$10\.00", done.stderr)
    done = command("resume", "run", "--set", "limits.dollars=null")
    assert (
        done.returncode == 0 and "There is no cap" in done.stderr and evoemo.load_run("run").summary()["dollars"] > 10
    )


@pytest.mark.slow
def test_the_default_cap_holds_the_priced_model_beside_one_of_unknown_price(server):
    server.script = lambda _, body: Said(answer(body), output_tokens=1000)
    experiment = server.experiment(buyer=DEAR, seller={"model": "openai/unlisted", "price": None})
    done = command("evolve", written(Path("e.yaml"), experiment), "--out", "run")
    assert done.returncode == 3 and "The price of openai/unlisted is unknown" in done.stderr
    assert "can't be kept" in command("resume", "run", "--set", "limits.dollars=99").stderr
    assert evoemo.resume("run", {"limits.dollars": 99, "limits.unpriced": "allow"}).status == "finished"


def test_the_default_cap_holds_a_model_that_only_reports_its_costs(server):
    server.script = lambda _, body: Said(answer(body), usage={"cost": 1.0})
    unlisted = {"model": "openai/unlisted", "price": None}
    run = evoemo.evolve(server.experiment(buyer=unlisted, seller=unlisted, limits={"workers": 1}), "run")
    assert (run.status, run.summary()["dollars"]) == ("stopped", 10)


@pytest.mark.parametrize("line", ["compare run", "audit run", "sweep e.yaml", "probe e.yaml", "negotiate e.yaml"])
@pytest.mark.slow
def test_all_paid_work_starts_with_its_cap(server, clean, line):
    sweep = {"sweep": {"seeds": [0]}} if "sweep" in line else {}
    written(Path("e.yaml"), server.experiment(**sweep, probe={"calls": 100}))
    shutil.copytree(clean.path, "run")
    changes = [f"--set={side}.api_base={server.url}" for side in ("buyer", "seller")]
    if "audit" in line:
        changes = [f"--set=honesty.judge={json.dumps(server.side('judge'))}"]
    server.script = lambda *_: Failure(402, "No credit.")
    said = command(*line.split(), *changes).stderr
    assert "The cap is $10.00" in said and ("should cost about $0." in said) == ("negotiate" not in line)


@pytest.mark.parametrize(("model", "thinks"), [("claude-haiku-4-5", False), ("claude-sonnet-5", True)])
def test_the_estimate_counts_thinking_for_a_claude_that_thinks_unasked(model, thinks):
    figures = estimate_all(load_experiment(SMALL | {"buyer": {"model": f"anthropic/{model}"}}), 5)
    assert ("thinks for about" in " ".join(figures["assumptions"])) == thinks
