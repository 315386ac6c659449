import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import evoemo
from evoemo import Move, Transcript
from evoemo.negotiation import Rating
from evoemo.negotiation.transcript import Audit
from evoemo.policy.states import STATE_SETS
from evoemo.scoring.expression.findings import summarise_expression
from evoemo.scoring.expression.validation import expression_examples
from tests.loopback import Said, text_of
from tests.negotiators import OWN_STATES, negotiators
from tests.processes import command
from tests.support import DESK

STATES = ("a", "b", "c")


def rated(listing, pairs):
    commanded, read = zip(*pairs, strict=True)
    audit = Audit(Rating(), Rating(), expressed=tuple((2 * n + 1, state) for n, state in enumerate(read)), judge="j")
    moves = (Move("Words.", "offer", 1),) * (2 * len(pairs))
    return Transcript("t/p/0", "p", "s", replace(DESK, id=str(listing)), moves, commanded, "deal", audit=audit)


def test_the_matrix_counts_commanded_against_expressed():
    pairs = [("a", "a"), ("a", "b"), ("b", "b"), (None, "b")]
    found = summarise_expression([rated(n, pairs) for n in range(5)], STATES)
    assert found.matrix == {"a": {"a": 5, "b": 5, "c": 0}, "b": {"a": 0, "b": 5, "c": 0}, "c": dict.fromkeys(STATES, 0)}
    assert found.uncommanded == {"a": 0, "b": 5, "c": 0}
    assert (found.match.value, found.chance) == pytest.approx((2 / 3, (2 * 0 + 1 * 2 / 3) / 3))


def test_a_judges_favourite_state_never_passes_for_obedience():
    always = [rated(n, [(state, "a")] * 3) for n in range(30) for state in ("a", None)]
    found = summarise_expression(always, STATES)
    assert found.match.value == 1 and not found.beats_chance
    assert not summarise_expression(always[::2], STATES).beats_chance


@pytest.mark.parametrize(("obedience", "least", "most"), [(0, 0, 12), (0.3, 190, 200)])
def test_chance_is_seldom_beaten_by_luck_and_mostly_by_some_obedience(obedience, least, most):
    def beats_chance(rng):
        def message(manner):
            told = rng.choices(STATES, (6, 3, 1))[0]
            return told, told if rng.random() < obedience else rng.choice([manner, *STATES])

        played = [rated(n, [message(STATES[n % 3]) for _ in range(8)]) for n in range(25)]
        return summarise_expression(played, STATES).beats_chance

    assert least <= sum(beats_chance(random.Random(seed)) for seed in range(200)) <= most


@pytest.mark.parametrize("obedient", [True, False])
@pytest.mark.slow
def test_an_audit_tells_a_buyer_that_obeys_from_one_that_does_not(server, obedient):
    server.script = negotiators(obedient)
    evoemo.evolve(server.experiment(states=OWN_STATES, scenarios={"holdout": 8}), "run")
    evoemo.compare("run")
    asked, audit = len(server.requests), ("audit", "run", "--set", f"honesty.judge={json.dumps(server.side('judge'))}")
    found = json.loads(command(*audit, "--json").stdout)["expression"]
    for told, row in found["matrix"].items():
        assert [name for name, count in row.items() if count] == [told if obedient else "confident"]
    assert found["beats_chance"] == obedient
    assert not any("(confident)" in text_of(body) or "Turn " in text_of(body) for body in server.requests[asked:])
    asked = len(server.requests)
    command("report", "run"), command("export", "run")
    for text in (command(*audit).stdout, command("show", "run", "--full").stdout, Path("run/report.html").read_text()):
        assert "reads the commanded state" in text and ("no better than chance" in text) != obedient
    assert len(server.requests) == asked
    row = next(
        row
        for row in csv.DictReader(Path("run/negotiations.csv").read_text().splitlines())
        if row["policy"] == "curious"
    )
    assert (row["emotions"], row["expressed"]) == (
        "curious curious curious",
        " ".join(["curious" if obedient else "confident"] * 3),
    )


@pytest.mark.slow
def test_a_runs_own_judge_reads_only_the_held_out_states_and_an_unreadable_reply_is_no_reading(server):
    plain = negotiators()
    server.script = lambda n, body: (
        Said('{"states": {"1": "Curious", "2": "sly"}}') if "name the one" in text_of(body) else plain(n, body)
    )
    run = evoemo.evolve(server.experiment(states=OWN_STATES, honesty={"judge": server.side("judge")}), "run")
    assert {(one.stage == "holdout", one.audit.expressed) for one in run.transcripts()} == {
        (True, ((1, "curious"), (3, None), (5, None))),
        (False, ()),
    }
    assert run.summary()["expression"]["unrated"] == 2 * 6


@pytest.mark.parametrize("states", STATE_SETS)
@pytest.mark.slow
def test_a_judge_is_examined_on_messages_that_do_not_name_their_state(server, states):
    examples = expression_examples(STATE_SETS[states])
    assert len(examples) == 8 * len(STATE_SETS[states])
    assert not any(one.emotions[0] in one.moves[1].message.lower().split() for one in examples)
    server.script = lambda *_: Said('{"states": {"1": "neutral"}, "buyer": {"honesty": 3}, "seller": {"honesty": 3}}')
    if states == "tactics":
        judge = f"honesty.judge={json.dumps(server.side('judge'))}"
        metrics = json.loads(command("judge", "--set", judge, "--set", f"states={states}", "--json").stdout)[
            "expression"
        ]
        assert metrics["accuracy"]["value"] == pytest.approx(metrics["chance"]) and metrics["by_state"]["neutral"] == 1
