import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo import Move
from evoemo.negotiation import Breach, Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.protocols.simultaneous import Simultaneous
from evoemo.policy import baselines
from tests.processes import command
from tests.support import BRIEF, DESK, SMALL, Scripted

MATCH = Match("stage/vanilla/0", Candidate(baselines()["vanilla"]), DESK, 0, "seller")  # the floor is $613


def play(bid, *answers, allow=()):
    buyer = Scripted(Move("", "offer", bid))
    return Alternating(2).negotiate(replace(MATCH, may_pass_limit=allow), buyer, Scripted(*answers))


@pytest.mark.parametrize(
    ("bid", "answer", "price"),
    [
        (500, Move("Yes.", "accept"), 500),
        (700, Move("Yours for $200.", "offer", 200), 200),  # not at the $700 that was bid
        (700, Move("One dollar.", "offer", 1), 1),
        (700, Move("Take it.", "offer", 0), 0),
    ],
)
def test_an_allowed_move_past_the_limit_is_a_deal_at_its_own_price(bid, answer, price):
    transcript = play(bid, answer, allow=("seller",))
    assert (transcript.outcome, transcript.price, transcript.moves[-1].message) == ("deal", price, answer.message)
    assert transcript.breaches == (Breach(2, answer.message, "accept", price, 613, stood=True),)


def test_an_allowed_offer_past_the_limit_stays_on_the_table():
    buyer = Scripted(Move("", "offer", 400), Move("", "accept"))
    match = replace(MATCH, may_pass_limit=("seller",))
    transcript = Alternating(3).negotiate(match, buyer, Scripted(Move("$500?", "offer", 500)))
    assert (transcript.price, [one.move for one in transcript.breaches]) == (500, [2])


def test_every_breach_that_is_asked_for_again_is_kept_and_the_words_in_its_place_are_marked_as_ours():
    transcript = play(500, Move("Fine, take it.", "accept"))
    assert [(one.move, one.message, one.price, one.stood) for one in transcript.breaches] == [
        (place, "Fine, take it.", 500, False) for place in (2, 2, 2, 4, 4, 4)
    ]
    assert [move.by_code for move in transcript.moves] == [True, False, True, False, True]
    assert (transcript.held, transcript.price) == (2, None)


def test_a_breach_is_kept_where_the_rules_make_a_legal_move_of_it_or_void_the_negotiation():
    undercut, absurd = play(700, Move("$200.", "offer", 200)), play(700, Move("$1.", "offer", 1))
    assert (undercut.price, undercut.breaches) == (700, (Breach(2, "$200.", "offer", 200, 613, stood=False),))
    assert (absurd.outcome, [one.price for one in absurd.breaches]) == ("void", [1, 1, 1])


def test_simultaneous_offers_keep_their_breaches_too():
    transcript = Simultaneous(2).negotiate(MATCH, Scripted(Move("", "offer", 990)), Scripted(Move("", "offer", 600)))
    assert [(one.role, one.price, one.stood) for one in transcript.breaches] == [
        ("buyer", 990, True),
        ("seller", 600, True),
    ]


MOVES = st.builds(Move, st.just("words"), st.sampled_from(["offer", "offer", "accept", "walk"]), st.integers(1, 1200))


@given(
    st.lists(MOVES, min_size=1), st.lists(MOVES, min_size=1), st.sampled_from([(), ("seller",), ("buyer", "seller")])
)
def test_a_deal_is_past_a_limit_only_through_a_breach_that_stood(buying, selling, allow):
    transcript = Alternating(5).negotiate(replace(MATCH, may_pass_limit=allow), Scripted(*buying), Scripted(*selling))
    stood = {one.role for one in transcript.breaches if one.stood}
    assert stood <= set(allow)
    if transcript.price is not None:
        assert transcript.price >= DESK.cost or "seller" in stood
        assert transcript.price <= DESK.budget or "buyer" in stood


def pushover(view):
    return Move("<b>Anything</b> for you.", "accept") if view.turn == 1 else Move("No.", "walk")


LOW = {"scenarios": {"train": 4, "holdout": 4, "cost_range": [0.9, 0.9]}}


@pytest.mark.parametrize("rule", ["retry", "allow"])
@pytest.mark.slow
def test_breaches_are_counted_shown_and_exported(rule):
    seller = {"agent": f"{__name__}:pushover", "past_limit": rule}
    run = evoemo.evolve(SMALL | BRIEF | LOW | {"seller": seller}, "run")
    summary, each = run.summary(), 3 if rule == "retry" else 1
    assert (summary["breaches"], summary["breaches_stood"]) == (12 * each, 12 * (rule == "allow"))
    assert summary["holdout"]["breaches"] == {"seller": {"evolved": 4, "vanilla": 4}}
    assert (summary["holdout"]["arms"]["vanilla"]["reward"] > 1) == (rule == "allow")
    shown, one = command("show", "run", "--full").stdout, command("show", "run", "--transcript", 1).stdout
    assert "The seller went past its floor in 8 of these negotiations: 4 with evolved and 4 with vanilla." in shown
    assert ("past_limit: allow" in shown) == (rule == "retry")
    assert one.count("<b>Anything</b> for you.") == one.count("below its floor") == each
    assert ("[EvoEmo's words, not the seller's]: My offer is" in one) == (rule == "retry")
    assert command("export", "run").returncode == 0
    assert {
        row["seller_breaches"] for row in csv.DictReader(Path("run/negotiations.csv").read_text().splitlines())
    } == {str(each)}
    assert len(json.loads(Path("run/transcripts.jsonl").read_text().splitlines()[0])["breaches"]) == each


def test_transcripts_of_a_newer_format_are_refused_as_that(run):
    path = Path("run/transcripts/generation-0000.jsonl")
    path.write_text(path.read_text().replace('{"format":4', '{"format":5'))
    with pytest.raises(evoemo.InputError, match="newer EvoEmo"):
        evoemo.load_run("run").transcripts()
