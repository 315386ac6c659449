"""Real litellm against a server that misbehaves."""

import json
import random
import time
from email.utils import formatdate
from pathlib import Path

import pytest

import evoemo
from evoemo.models import pacing
from tests.loopback import DROP, HANG, Failure, Said, text_of
from tests.processes import command
from tests.support import files_of, result_of, written

TINY = {
    "search": {"population": 2, "generations": 1, "scenarios_per_policy": 1, "race": 0},
    "scenarios": {"holdout": 0},
}
KEY = "hunter2-very-private"


@pytest.mark.slow
def test_a_run_with_30_percent_of_requests_failing_gives_the_clean_result(server, clean):
    faults = [Failure(429), Failure(500), Failure(502), Failure(503), Failure(408), Failure(409), DROP]
    rng = random.Random(0)
    server.script = lambda number, _: HANG if number == 9 else rng.choice(faults) if rng.random() < 0.3 else None
    run = evoemo.evolve(server.experiment(limits={"timeout": 2}), "run")
    assert result_of(run) == result_of(clean)
    assert server.answered == run.summary()["calls"] < 0.8 * len(server.requests)
    assert run.summary()["versions"].keys() == {"buyer-v7", "seller-v7"}


@pytest.mark.parametrize("as_date", [False, True])
@pytest.mark.slow
def test_retry_after_is_honoured(server, as_date):
    def script(number, _):
        pause = formatdate(time.time() + 2.6, usegmt=True) if as_date else "1.5"
        return Failure(429, headers={"Retry-After": pause}) if number == 0 else None

    server.script = script
    evoemo.evolve(server.experiment(**TINY, limits={"workers": 1}), "run")
    assert server.times[1] - server.times[0] >= 1.5


@pytest.mark.slow
def test_an_outage_is_never_scored_as_a_lost_deal(server, clean):
    server.script = lambda number, _: Failure(503) if number > 35 else None
    run = evoemo.evolve(server.experiment(limits={"outage": 0.5}), "run")
    assert (run.status, run.summary()["void"]) == ("stopped", 0)
    assert "nothing but fail" in run.summary()["reason"]
    server.script = lambda *_: None
    assert result_of(evoemo.resume(run)) == result_of(clean)
    assert server.answered == clean.summary()["calls"]


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (Failure(401, "bad"), "wants a key"),
        (Failure(400, "API key not valid"), "wants a key"),
        (Failure(404, "nothing here"), "has no model"),
        (Failure(400, "Invalid model name passed in"), "has no model"),
        (Failure(429, "You exceeded your current quota.", code="insufficient_quota"), "out of credit"),
    ],
)
def test_a_wrong_key_or_model_stops_the_run_without_retries(server, failure, message):
    server.script = lambda *_: failure
    run = evoemo.evolve(server.experiment(), "run")
    assert (run.status, message in run.summary()["reason"]) == ("stopped", True)
    assert len(server.requests) <= 4


@pytest.mark.parametrize(
    "refusal",
    [
        Failure(400, "maximum context length is 8 tokens"),
        Failure(400, "Your request was rejected.", code="content_policy_violation"),
        Said("", "content_filter"),
    ],
)
@pytest.mark.slow
def test_a_permanent_error_voids_its_negotiation_alone(server, clean, refusal):
    title = clean.transcripts()[4].scenario.title
    server.script = lambda _, body: refusal if title in text_of(body) else None
    run = evoemo.evolve(server.experiment(search={"population": 4, "race": 0}), "run")
    assert run.status == "finished"
    assert all((one.outcome == "void") == (one.scenario.title == title) for one in run.transcripts())
    assert run.summary()["void"] == sum(one.outcome == "void" for one in run.transcripts()) >= 4


@pytest.mark.slow
def test_a_mostly_void_run_stops_early_with_a_sample_and_can_be_mended(server):
    experiment = server.experiment(search={"population": 20, "scenarios_per_policy": 5, "generations": 1})
    server.script = lambda _, body: Said("As an AI, I decline.") if body["model"] == "seller" else None
    run = evoemo.evolve(experiment, "run")
    assert (run.status, "As an AI, I decline." in run.summary()["reason"]) == ("stopped", True)
    assert len(server.requests) < 200  # of the 400 that the generation would take
    server.script = lambda *_: Said('{"action": "walk"}')
    summary = evoemo.resume(run).summary()
    assert (summary["status"], summary["void"]) == ("finished", 0)


@pytest.mark.slow
def test_a_model_that_refuses_temperature_is_warned_of_once(server, caplog):
    refusal = Failure(400, "Unsupported value: 'temperature' does not support 0.7 with this model.")
    server.script = lambda _, body: refusal if body["model"] == "buyer" and "temperature" in body else None
    summary = evoemo.evolve(server.experiment(), "run").summary()
    assert (summary["status"], summary["void"], caplog.text.count("ignores temperature")) == ("finished", 0, 1)


def test_a_model_that_litellm_knows_to_refuse_temperature_is_warned_of_too(server, caplog):
    server.script = lambda *_: Said('{"action": "walk"}')
    assert evoemo.evolve(server.experiment(**TINY, buyer={"model": "openai/o3"}), "run").status == "finished"
    assert caplog.text.count("ignores temperature") == 1


def test_provider_settings_pass_through(server, monkeypatch):
    monkeypatch.setenv("MINE", KEY)
    settings = {"api_key_env": "MINE", "reasoning_effort": "low", "max_tokens": 77, "options": {"top_p": 0.5}}
    settings["headers"] = {"X-Team": "red", "X-Key": "k-${MINE}"}
    evoemo.evolve(server.experiment(**TINY, buyer=settings), "run")
    body, headers = server.requests[0], server.headers[0]
    assert (body["reasoning_effort"], body["max_tokens"], body["top_p"]) == ("low", 77, 0.5)
    assert (headers["Authorization"], headers["X-Team"], headers["X-Key"]) == (f"Bearer {KEY}", "red", f"k-{KEY}")
    assert all(
        KEY not in str(h) for h, b in zip(server.headers, server.requests, strict=True) if b["model"] == "seller"
    )


def test_no_key_reaches_a_file_or_the_terminal_even_if_the_server_echoes_it(server, monkeypatch):
    monkeypatch.setenv("MINE", KEY)
    echoes = [Failure(500, KEY), Said(json.dumps({"message": KEY, "action": "walk"})), Failure(413, KEY)]
    server.script = lambda number, _: echoes[number] if number < 3 else Failure(401, f"bad key {KEY}\x1b[2J")
    file = written(Path("e.yaml"), server.experiment(buyer={"api_key_env": "MINE"}, limits={"workers": 1}))
    done = command("evolve", file, "--out", "run")
    assert (done.returncode, "evoemo resume run" in done.stderr) == (3, True)
    for text in (done.stdout + done.stderr, *(data.decode() for data in files_of(Path("run")).values())):
        assert KEY not in text and "\x1b" not in text and "Traceback" not in text


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": KEY},
        {"api_key_env": KEY},
        {"headers": {"Authorization": KEY}},
        {"options": {"extra_body": {"api_key": KEY}}},
        {"api_base": f"http://me:{KEY}@127.0.0.1/v1"},
    ],
)
def test_a_key_typed_into_an_experiment_is_refused_and_not_repeated(server, settings):
    with pytest.raises(evoemo.InputError) as error:
        evoemo.evolve(server.experiment(buyer=settings), "run")
    assert KEY not in str(error.value)


@pytest.mark.parametrize(
    ("buyer", "message"),
    [
        ({"api_base": None}, "export OPENAI_API_KEY"),
        ({"api_key_env": "UNSET"}, "export UNSET"),
        ({"model": "zz"}, "no provider"),
    ],
)
def test_a_missing_key_is_bad_input(server, buyer, message):
    with pytest.raises(evoemo.InputError, match=message):
        evoemo.evolve(server.experiment(buyer=buyer), "run")
    assert not Path("run").exists()


@pytest.mark.parametrize("limit", [{"requests_per_minute": 3}, {"tokens_per_minute": 7500, "max_tokens": 2000}])
@pytest.mark.slow
def test_rate_limits_hold_for_their_model(server, monkeypatch, limit):
    monkeypatch.setattr(pacing, "WINDOW_MS", 1000)
    evoemo.evolve(server.experiment(**TINY, buyer=limit), "run")
    times = [at for at, body in zip(server.times, server.requests, strict=True) if body["model"] == "buyer"]
    assert len(times) >= 6
    assert times[-1] - times[0] >= (len(times) - 1) // 3 - 0.5
