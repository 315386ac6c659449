from dataclasses import replace

import pytest

from evoemo import Move, Transcript
from evoemo.negotiation.responses import turns_in
from tests.support import DESK

SCENARIO = replace(DESK, cost=600, budget=900)


def transcript(*steps, **more):
    moves = [Move("", "offer", step) if isinstance(step, int) else Move("", *step) for step in (1000, *steps)]
    return Transcript("s/p/0", "p", "s", SCENARIO, (*moves,), ("fear",) * (len(moves) // 2), "deal", **more)


def done(transcript):
    """For each turn and side: the share conceded, and whether it held, accepted or walked."""
    return [[side and tuple(round(x, 9) for x in side[:4]) for side in turn] for turn in turns_in(transcript)]


def test_a_concession_is_a_share_of_the_room_left_and_accepting_gives_up_the_gap():
    played = transcript(450, 900, 675, 900, 675, ("accept", 675))
    assert done(played) == [
        [(0.5, 0, 0, 0), (0.25, 0, 0, 0)],
        [(0.5, 0, 0, 0), (0, 1, 0, 0)],
        [(0, 1, 0, 0), (0.75, 0, 1, 0)],
    ]
    assert [(turn.other.gap, turn.other.can_accept, turn.other.met) for turn in turns_in(played)[:2]] == [
        pytest.approx((0.55, 0, 0.5)),
        pytest.approx((0.225, 1, 0.5)),
    ]


def test_a_seller_is_answered_by_the_buyers_next_move_and_a_last_move_by_none():
    played = transcript(450, 900, 675, ("walk",), role="seller")
    assert done(played) == [[(0.25, 0, 0, 0), (0.5, 0, 0, 0)], [(0, 0, 0, 1), None]]


def test_a_sealed_bid_is_answered_in_the_next_round_and_an_invalid_reply_is_no_move():
    played = transcript(450, 1000, ("pass",), 800, 675, 800, simultaneous=True)
    assert done(played) == [[(0.5, 0, 0, 0), (0.5, 0, 0, 0)], [None, (0, 1, 0, 0)], [(0.5, 0, 0, 0), None]]
    assert turns_in(played)[1].other.gap == pytest.approx(0.35)  # it could not see that round's bid
