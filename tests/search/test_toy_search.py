"""A new search is one class, its state, and one entry in the registry. docs/code.md points here."""

import json
import re
from pathlib import Path
from statistics import fmean

import pytest

import evoemo
from evoemo.policy import Policy
from evoemo.search.registry import SEARCHES
from evoemo.search.search import Search, SearchState
from tests.support import SMALL, report_of, result_of


class Rewards(SearchState):
    by_emotion: dict[str, list[float]]


class Enumeration(Search):
    """Plays each policy that turns to one emotion and stays there, and ranks them by their mean reward so far."""

    state_type = Rewards

    def first_state(self, start):
        return Rewards(by_emotion={state: [] for state in start.states})

    def ask(self):
        states = (*self.state.by_emotion,)
        return [
            Policy(id=f"to-{one}", states=states, transitions=[[float(other == one) for other in states]] * len(states))
            for one in states
        ]

    def tell(self, records):
        rewards = {
            state: old + [one.scores["reward"] for one in records if one.policy == f"to-{state}" and one.scores]
            for state, old in self.state.by_emotion.items()
        }
        self.state = Rewards(generation=self.state.generation + 1, by_emotion=rewards)

    def ranked(self):
        return sorted(self.ask(), key=lambda policy: -fmean(self.state.by_emotion[policy.id.removeprefix("to-")]))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(SEARCHES, "enumeration", Enumeration)


def test_a_toy_search_is_evolved_resumed_and_reported():
    changes = {"search.method": "enumeration", "search.population": 7, "seller.simulator.likes": {"fear": 3}}
    whole = evoemo.evolve(SMALL, "whole", changes)
    assert whole.best.id == "to-fear"
    evoemo.evolve(SMALL, "run", changes | {"search.generations": 1})
    assert result_of(evoemo.resume("run", {"search.generations": 3})) == result_of(whole)
    assert len(json.loads(Path("run/checkpoints/0002.json").read_text())["search"]["by_emotion"]["fear"]) == 3 * 3

    report = report_of("run").read_text()
    assert re.findall(r'<img class="(\w+)', report) == ["forest", "prices", "honesty", "matrix", "fitness", "moves"]
    assert "Policy to-fear" in report and "Lineage" not in report


def test_a_warm_start_that_it_cannot_give_or_take_is_refused(run):
    with pytest.raises(evoemo.InputError, match=r"search\.start_from needs search\.method: guided, genetic or pareto"):
        evoemo.evolve(SMALL, "heir", {"search.method": "enumeration", "search.start_from": "run"})
    evoemo.evolve(SMALL, "toy", {"search.method": "enumeration"})
    with pytest.raises(evoemo.InputError, match="keeps no population"):
        evoemo.evolve(SMALL, "heir", {"search.start_from": "toy"})
