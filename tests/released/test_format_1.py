"""Files as the first release stored them, from the loopback server. They must always open: never regenerate them."""

import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.assist.commands import describe_session
from evoemo.assist.session import load_sessions
from evoemo.evolution.reader import RunReader
from evoemo.reports.html_report import write_report


@pytest.fixture(autouse=True)
def copied():
    shutil.copytree(Path(__file__).parent / "format-1", "old")


def test_a_run_opens_whole_and_replays_its_paid_calls(server):
    run = evoemo.load_run("old/run")
    summary, transcripts = run.summary(), run.transcripts()
    assert (summary["status"], len(transcripts), summary["calls"]) == ("finished", 6, 58)
    assert summary["holdout"]["arms"]["evolved"]["reward"] == pytest.approx(0.04794343)
    assert evoemo.load_policy("old/run/best.json") == run.best and transcripts[-1].audit
    assert "Honesty" in write_report(RunReader("old/run")).read_text()

    Path("old/run/comparisons/001/result.json").unlink()
    moved = {f"{side}.api_base": server.url for side in ("buyer", "seller")}
    assert evoemo.resume(run, moved).transcripts() == transcripts and not server.requests
    assert len(evoemo.resume(run, {"search.generations": 2}).summary()["generations"]) == 2


def test_a_persons_negotiation_and_chip_game_open_where_they_were():
    haggling, chips = map(describe_session, load_sessions(Path("old/assisted")).values())
    assert (haggling["step"], haggling["waiting"], haggling["lines"][1]["terms"]) == (2, "person", "offer $40")
    assert (chips["step"], chips["waiting"], chips["delegated"]["terms"][:5]) == (2, "model", "offer")
