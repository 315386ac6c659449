"""A new game is one class and one entry in the registry. docs/code.md points here."""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

import evoemo
from evoemo import Move, Transcript
from evoemo.domain import Terms
from evoemo.games.game import Game, ScenarioPool
from evoemo.games.registry import GAMES
from evoemo.market import BaseScenario
from evoemo.policy import EMOTIONS
from evoemo.results.exports.tables import write_exports
from evoemo.workflows.evolve.reader import RunReader
from tests.support import SMALL, report_of, result_of


@dataclass(frozen=True, slots=True)
class Jar(BaseScenario):
    cookies: int


class Begging(Game):
    """A child asks three times for cookies. The parent tends to give way to sadness."""

    name = "begging game"
    terms = Terms(buyer="child", seller="parent", scenario="jar")
    measures = {"Cookies": {"cookies": "cookies won"}}
    scenario_type = Jar
    variants = ("strict parent",)

    def scenarios(self):
        return ScenarioPool("jars", [Jar(f"jar-{n}", f"Jar {n}", "Oat cookies.", 4 + n % 5) for n in range(40)])

    def play(self, match, agents):
        policy, rng = match.candidate.policy, random.Random(match.seed)
        mood, moves, emotions, won = policy.start(match.emotion_seed()), [Move("No cookies.", "offer")], [], 0
        for _ in range(3):
            gives = not match.candidate.variant and rng.random() < (0.9 if mood.emotion == "sadness" else 0.2)
            moves += [Move("Please?", "offer"), Move("Just one." if gives else "No.", "offer")]
            emotions.append(mood.emotion)
            won += gives
            mood.advance()
        payoffs = {"reward": won / match.scenario.cookies, "cookies": won}
        told = (match.id, policy.id, match.seller, match.scenario, (*moves,), (*emotions,))
        return Transcript(*told, "deal" if won else "out-of-turns", payoffs=payoffs)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(GAMES, "begging", Begging)


@pytest.mark.slow
def test_a_toy_game_is_evolved_resumed_compared_and_reported():
    changes = {"game": "begging", "scenarios.holdout": 20, "search.population": 12, "search.scenarios_per_policy": 8}
    whole = evoemo.evolve(SMALL, "whole", changes)
    assert whole.best.transitions[6][EMOTIONS.index("sadness")] > 0.9
    evoemo.evolve(SMALL, "run", changes | {"search.generations": 1})
    assert result_of(evoemo.resume("run", {"search.generations": 3})) == result_of(whole)

    arms = evoemo.compare("run")["arms"]
    assert arms["evolved"]["reward"] > arms["vanilla"]["reward"] > arms["strict parent"]["reward"] == 0
    reader = RunReader("run")
    assert {type(one.scenario) for one in reader.transcripts()} == {Jar}
    report = report_of(reader.folder.path).read_text()
    assert all(
        words in report for words in ("better than a vanilla child", "20 held-out jars", "cookies won", "Please?")
    )
    with write_exports(reader, Path("out"))[0].open() as file:
        assert {row["cookies"] for row in csv.DictReader(file)} == {"0.0", "1.0", "2.0", "3.0"}


def test_it_refuses_the_options_that_it_says_nothing_of():
    with pytest.raises(evoemo.InputError, match=r"The begging game has its own rules and score\. Leave out objective"):
        evoemo.evolve(SMALL, "run", {"game": "begging", "objective": "merit"})
