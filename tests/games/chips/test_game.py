import json
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo.games.chips.bayesian import _types, beliefs, chance_of, play_bayesian
from evoemo.games.chips.model_players import describe_seat
from evoemo.games.chips.rules import PASS, Answer, Board, Offer, deal_values, optimum, scaled_surplus
from tests.loopback import EMOTIONS, Said, text_of
from tests.processes import command
from tests.support import report_of, result_of

GAMES = (st.integers(0, 10**6), st.integers(2, 4))
TWO = ({"green": 50, "red": 100}, {"green": 50, "red": 10}, {"green": 50, "red": 50})


def played(seed, colours, careful):
    """A game of random acts, legal or not, step by step. Careful players refuse losing trades."""
    board, rng = Board(deal_values(seed, colours), seed), random.Random(seed)
    while (actor := board.to_act) is not None:
        seat = board.seen_from(actor)
        give, get = rng.choices([*seat.values], k=2)
        act = Answer(rng.random() < 0.8) if seat.offer else Offer(give, rng.randint(-1, 14), get, rng.randint(-1, 14))
        if not seat.check(act) and not (careful and seat.gain(act) < 0):
            yield board, act
            board.play(act)
        elif rng.random() < 0.05 and not seat.offer:
            yield board, PASS
            board.play(PASS)
    yield board, None


@given(*GAMES)
def test_chips_are_conserved_and_nobody_trades_what_they_lack(seed, colours):
    for board, _ in played(seed, colours, careful=False):
        assert all(sum(own[colour] for own in board.holdings) == 30 for colour in board.values[0])
        assert min(count for own in board.holdings for count in own.values()) >= 0
    assert [one.proposer for one in board.rounds] == [0, 1, 2] * 3


@given(*GAMES)
def test_players_who_refuse_losing_trades_never_pass_the_optimum(seed, colours):
    *_, (board, _) = played(seed, colours, careful=True)
    shares = scaled_surplus(board)
    assert min(shares) >= 0 and sum(shares) / 3 <= 1 + 1e-9


@given(*GAMES)
def test_private_values_and_answers_stay_private(seed, colours):
    twin = None
    for board, act in played(seed, colours, careful=False):
        twin = twin or Board((board.values[0], *deal_values(seed + 1, colours)[1:]), seed)
        assert board.seen_from(0) == twin.seen_from(0) and "hush" not in describe_seat(twin.seen_from(0)) + repr(
            twin.rounds
        )
        if act:
            twin.play(replace(act, reasoning="hush"))


def test_the_optimum_matches_an_example_worked_on_paper():
    # Seat 1's 10 green buy all 10 red of seat 2, for 2, and 8 red of seat 3, for 8.
    assert optimum(TWO) == pytest.approx(10 * 90 + 8 * 50)


def test_the_bayesian_agent_learns_from_answers_and_offers_what_is_likely_to_be_taken():
    board = Board(TWO, 0)
    for act in (
        Offer("green", 2, "red", 5),
        Answer(True),
        Answer(False),
        Offer("red", 1, "green", 1),
        Answer(False),
        Answer(False),
    ):
        board.play(act)
    seat, red = board.seen_from(0), _types(2)["red"]
    assert beliefs(seat)[1][red == 10] > 0.9 and beliefs(seat)[2][red <= 50].sum() > 0.9
    board.play(PASS)
    offer = play_bayesian(seat := board.seen_from(0))
    assert (offer.give, seat.gain(offer) > 0, chance_of(seat, offer) > 0.5) == ("green", True, True)


def test_one_command_reports_surplus_by_seat_and_the_spillover():
    result = json.loads(command("chips", "--games", 20, "--colours", 2, "--json").stdout)
    arms = {name: {key: one["value"] for key, one in arm["measures"].items()} for name, arm in result["arms"].items()}
    assert [*arms] == ["vanilla", "unaided", "all Bayesian"]
    assert 1 > arms["all Bayesian"]["group"] > arms["unaided"]["group"] > 0
    others = {name: (arm["seat_2"] + arm["seat_3"]) / 2 for name, arm in arms.items()}
    assert result["spillover"]["vanilla"]["value"] == pytest.approx(others["vanilla"] - others["unaided"])


@pytest.mark.slow
def test_a_policy_evolves_for_the_game_with_the_same_search_and_checkpoints():
    changes = {
        "seller.simulator.likes": dict.fromkeys(EMOTIONS, -4) | {"fear": 4},
        "chips.colours": 2,
        "scenarios.holdout": 4,
    }
    changes |= {"search": {"population": 8, "generations": 2, "scenarios_per_policy": 12, "race": 8}}
    run = evoemo.evolve("chips", "run", changes)
    assert EMOTIONS[run.best.transitions[6].index(max(run.best.transitions[6]))] == "fear"
    evoemo.evolve("chips", "short", changes | {"search.generations": 1})
    assert result_of(evoemo.resume("short", {"search.generations": 2})) == result_of(run)
    assert "held-out chip games" in report_of("run").read_text()


def test_hosted_players_carry_a_policy_and_a_void_game_is_asked_again(server):
    search = {"population": 2, "generations": 1, "scenarios_per_policy": 1, "race": 0}
    experiment = server.experiment(game="chips", search=search, scenarios={"holdout": 0})
    server.script = lambda _, body: Said("Hm.") if "Turn 4" in text_of(body) else None
    assert evoemo.evolve(experiment, "run").status == "stopped"
    server.script, paid = lambda *_: None, len(server.requests)
    assert [one.turns for one in evoemo.resume("run").transcripts()] == [3, 3]
    assert "Turn 4" in text_of(server.requests[paid])
    for body in server.requests:
        offering = body["model"] == "buyer" and "Make your offer" in text_of(body)
        assert ("Speak " in text_of(body), "hush" in text_of(body)) == (offering, False)
