"""Our count of dollars is the provider's, so the cap holds."""

import pytest

import evoemo
from evoemo.experiment.loading import load_experiment
from evoemo.models.hosted.catalogue import listed
from evoemo.workflows.sweep.estimate import estimate_all
from tests.loopback import DROP, Said, answer, text_of
from tests.support import BRIEF, result_of


def reasoning_apart(body, **details):
    usage = {"completion_tokens": 30, "completion_tokens_details": details}
    return Said(answer(body), output_tokens=30, thinking=900, usage=usage)


@pytest.mark.parametrize(
    "reply",
    [
        lambda body: reasoning_apart(body, reasoning_tokens=900),
        reasoning_apart,  # only the total shows it
        lambda body: Said(answer(body), thinking=3000),  # past max_tokens
        lambda body: Said(answer(body), usage={"cost": 0.03}, dollars=0.03),
        lambda body: Said(answer(body), output_tokens=900, changes={"choices": []}),
        lambda body: Said(answer(body), output_tokens=900, changes={"choices": None}),
        lambda body: Said(answer(body), output_tokens=900, changes={"choices": [{"message": {"content": 7}}]}),
    ],
)
@pytest.mark.slow
def test_the_cap_holds_whatever_the_bill_is_made_of(server, reply):
    server.script = lambda _, body: reply(body)
    run = evoemo.evolve(server.experiment(limits={"dollars": 0.2, "workers": 16}, search={"population": 8}), "run")
    for _ in range(2):  # a new process knows nothing of the model but what the journal says
        assert "The cap of" in run.summary()["reason"] and 0 < server.dollars <= 0.2
        assert run.summary()["dollars"] == pytest.approx(server.dollars)
        run = evoemo.resume(run)


@pytest.mark.parametrize("lost", [b"<html>Welcome</html>", DROP])
def test_a_response_that_names_no_tokens_counts_at_its_worst(server, lost):
    server.script = lambda *_: lost
    summary = evoemo.evolve(server.experiment(limits={"dollars": 0.03}), "run").summary()
    assert (len(server.requests), summary["dollars"]) == (2, 0) and 0.02 < summary["dollars_unconfirmed"] <= 0.03


def spent_on(server, side, **said):
    usage = said.pop("usage", {})
    counts = {"prompt_tokens": 1000, "input_tokens": 1000, "total_tokens": 1100}
    server.script = lambda *_: Said('{"action": "walk"}', output_tokens=100, usage=counts | usage, **said)
    summary = evoemo.evolve(server.experiment(**BRIEF, buyer=side | {"price": None}), "run").summary()
    return summary["dollars"] / summary["calls"]


def test_a_priority_tier_is_paid_at_its_own_price(server):
    name, prices = "gpt-5.4-mini", listed("openai/gpt-5.4-mini")
    each = spent_on(server, server.side(name), changes={"service_tier": "priority", "model": name})
    assert each == pytest.approx(
        1000 * prices["input_cost_per_token_priority"] + 100 * prices["output_cost_per_token_priority"]
    )


def test_cache_writes_are_paid_for(server):
    prices = listed("anthropic/claude-haiku-4-5")
    each = spent_on(server, server.side("claude-haiku-4-5", "anthropic"), usage={"cache_creation_input_tokens": 2000})
    writes = 2000 * prices["cache_creation_input_token_cost"]
    assert each == pytest.approx(1000 * prices["input_cost_per_token"] + 100 * prices["output_cost_per_token"] + writes)


def test_a_reported_cost_prices_a_model_that_no_list_has(server):
    assert spent_on(server, server.side("unlisted"), usage={"cost": 0.004}) == pytest.approx(0.004)


def test_a_gemini_response_without_candidates_is_paid_for_and_asked_again(server):
    server.script = lambda number, body: Said("", thinking=500, changes={"candidates": None}) if number < 3 else None
    run = evoemo.evolve(server.experiment(**BRIEF, buyer=server.side("gemini-2.5-flash", "gemini")), "run")
    assert (run.status, run.summary()["void"], run.summary()["dollars"]) == (
        "finished",
        0,
        pytest.approx(server.dollars),
    )


def test_a_request_that_is_always_billed_and_never_answered_is_given_up(server, clean, monkeypatch):
    monkeypatch.setattr("evoemo.models.client._BACKOFF", lambda _: 0.1)
    title = clean.transcripts()[0].scenario.title
    server.script = lambda _, body: Said("", changes={"choices": []}) if title in text_of(body) else None
    run = evoemo.evolve(server.experiment(**BRIEF, limits={"void": 1}), "run")
    assert all((one.outcome == "void") == (one.scenario.title == title) for one in run.transcripts())
    assert (run.summary()["void"], run.summary()["dollars"]) == (2, pytest.approx(server.dollars))


def thinks_long(server):
    def script(_, body):
        if body["max_tokens"] < 1450:
            return Said(None, "length", thinking=body["max_tokens"] - 1)
        return Said(answer(body, server.turns), thinking=1400)

    return script


@pytest.mark.slow
def test_a_model_that_thinks_long_is_cut_off_only_at_first_and_plays_the_same(server, clean):
    server.script = thinks_long(server)
    run = evoemo.evolve(server.experiment(), "run")
    assert result_of(run) == result_of(clean) and run.summary()["dollars"] == pytest.approx(server.dollars)
    assert 2 <= server.answered - clean.summary()["calls"] <= 8  # the calls in flight, for each side
    server.requests.clear()
    evoemo.resume(run, {"search.generations": 3})
    assert {body["max_tokens"] for body in server.requests} == {4096}


def test_a_limit_of_the_users_stays_and_a_rambling_model_raises_none(server):
    server.script = thinks_long(server)
    run = evoemo.evolve(server.experiment(**BRIEF, buyer={"max_tokens": 500}), "short")
    assert {body["max_tokens"] for body in server.requests} == {500} and "Raise max_tokens" in run.summary()["reason"]
    server.requests.clear()
    server.script = lambda number, _: Said("and on " * 400, "length", output_tokens=1024) if number == 0 else None
    evoemo.evolve(server.experiment(**BRIEF, limits={"workers": 1}), "run")
    assert [body["max_tokens"] for body in server.requests[:4]] == [1024, 4096, 1024, 1024]


@pytest.mark.parametrize("effort", [None, "medium"])
@pytest.mark.slow
def test_the_estimates_range_covers_a_model_that_thinks(server, effort):
    sides = {side: server.side(f"thinking-{side}", reasoning_effort=effort) for side in ("buyer", "seller")}
    experiment, server.turns, server.script = server.experiment(**BRIEF, **sides), (4, 6), thinks_long(server)
    guess, truth = estimate_all(load_experiment(experiment), 5), evoemo.evolve(experiment, "run").summary()["dollars"]
    assert guess["dollars_low"] < guess["dollars"] < truth < guess["dollars_high"]
    assert (truth < 2 * guess["dollars"]) == bool(effort) and "thinks" in " ".join(guess["assumptions"])
