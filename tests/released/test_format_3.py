"""A run with states, a domain and a currency of its own, and its policy of format 2. Never regenerate it."""

import shutil
from pathlib import Path

import pytest

import evoemo


def test_it_opens_whole_and_can_be_extended():
    shutil.copytree(Path(__file__).parent / "format-3" / "salary", "old")
    run, policy = evoemo.load_run("old"), evoemo.load_policy("old/best.json")
    assert (run.status, len(run.transcripts()), run.transcripts()[-1].price) == ("finished", 18, 64200)
    assert run.summary()["holdout"]["arms"]["evolved"]["reward"] == pytest.approx(0.17207165569156813)
    assert (policy.states, policy.buyer_wants, policy.currency) == (("plead", "hold firm", "neutral"), "high", "EUR")
    extended = evoemo.resume(run, {"search.generations": 3})
    assert extended.status == "finished" and extended.transcripts()[12].moves[0].message.count("€") == 1
