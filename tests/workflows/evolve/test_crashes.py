"""Real processes, killed and starved."""

import signal
from pathlib import Path

import pytest

import evoemo
from tests.loopback import HANG, Failure
from tests.processes import Launched, command
from tests.support import result_of, written


@pytest.mark.slow
def test_after_kills_only_the_calls_in_flight_are_paid_again(server, clean):
    server.latency = 0.01
    file, moments = written(Path("e.yaml"), server.experiment()), (7, 26, 50)
    for moment in moments:
        process = Launched("resume", "run") if Path("run").exists() else Launched("evolve", file, "--out", "run")
        server.wait_for(moment, process)
        process.send_signal(signal.SIGKILL)
        process.wait()
        assert evoemo.load_run("run").status == "interrupted"
    run = evoemo.resume("run")
    assert result_of(run) == result_of(clean)
    assert len(server.requests) <= clean.summary()["calls"] + 4 * len(moments)
    assert run.summary()["dollars"] + run.summary()["dollars_unconfirmed"] >= server.dollars

    calls = len(server.requests)
    assert (evoemo.resume(run).status, len(server.requests)) == ("finished", calls)


@pytest.mark.parametrize("fault", [HANG, Failure(429, headers={"Retry-After": "300"})], ids=["hung", "backoff"])
@pytest.mark.slow
def test_ctrl_c_ends_a_stuck_run_and_a_second_process_is_refused(server, clean, fault):
    server.script = lambda number, _: fault if number >= 20 else None
    process = Launched("evolve", written(Path("e.yaml"), server.experiment()), "--out", "run")
    server.wait_for(24, process)
    assert evoemo.load_run("run").status == "running"
    with pytest.raises(evoemo.InputError, match="Another process"):
        evoemo.resume("run")
    process.send_signal(signal.SIGINT)
    done = process.wait(timeout=30)  # far less than the request's timeout or the pause
    assert (done.returncode, "Traceback" in done.stderr, "evoemo resume" in done.stderr) == (130, False, True)
    server.script = lambda *_: None
    assert result_of(evoemo.resume("run")) == result_of(clean)
    assert server.answered == clean.summary()["calls"]


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_loses_only_the_calls_in_flight(server, clean):
    room = (clean.path / "setup.json").stat().st_size + 300  # only the journal grows past this
    done = command("evolve", written(Path("e.yaml"), server.experiment()), "--out", "run", most_bytes=room)
    assert (done.returncode, "Free some space" in done.stderr, "Traceback" in done.stderr) == (3, True, False)
    assert Path("run/journal.jsonl").read_bytes().endswith(b"}\n")
    assert result_of(evoemo.resume("run")) == result_of(clean)
    assert server.answered <= clean.summary()["calls"] + 4


@pytest.mark.parametrize(("cut", "lost"), [(1, 0), (30, 1)])
@pytest.mark.slow
def test_a_torn_last_line_loses_nothing_else(server, clean, cut, lost):
    server.script = lambda number, _: Failure(401) if number == 30 else None
    run = evoemo.evolve(server.experiment(limits={"workers": 1}), "run")
    journal = run.path / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:-2])[:-cut])
    assert result_of(evoemo.resume(run)) == result_of(clean)
    assert server.answered == clean.summary()["calls"] + lost
    assert "damaged" not in command("show", "run").stderr


def test_repeats_of_one_scenario_stay_separate_calls(server):
    search = {"population": 2, "generations": 1, "scenarios_per_policy": 4, "race": 0}
    run = evoemo.evolve(server.experiment(search=search, scenarios={"train": 1, "holdout": 0}), "run")
    assert len(server.requests) == sum(len(one.moves) - 1 for one in run.transcripts())
    assert len({body["seed"] for body in server.requests if "Turn 1 " in body["messages"][-1]["content"]}) == 2 * 4
