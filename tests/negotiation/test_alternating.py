import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import Move
from evoemo.negotiation.alternating import Match, negotiate
from evoemo.negotiation.moves import Rejection
from evoemo.policy.baselines import BASELINES
from tests.support import DESK

ACCEPT, WALK = Move("ok", "accept"), Move("bye", "walk")


def offer(price):
    return Move("well", "offer", price)


class Scripted:
    """Plays its moves in order, and then repeats the last."""

    def __init__(self, *moves):
        self.moves, self.views = moves, []

    def __call__(self, view):
        self.views.append(view)
        return self.moves[min(len(self.views), len(self.moves)) - 1]


def play(buyer, seller, turns=3):
    return negotiate(Match("s/p/0", BASELINES["uniform"], DESK, 0, "seller"), buyer, seller, turns)


@pytest.mark.parametrize(
    ("buyer", "seller", "outcome", "price", "turns"),
    [
        ([offer(700), Move("ok", "accept", 1)], [offer(900)], "deal", 900, 2),
        ([offer(700), offer(940)], [offer(900)], "deal", 900, 2),
        ([offer(700)], [offer(650)], "deal", 700, 1),
        ([offer(700)], [offer(900), offer(900), ACCEPT], "deal", 700, 3),
        ([offer(700)], [offer(900)], "out-of-turns", None, 3),
        ([offer(700)], [WALK], "walk-away", None, 1),
        ([offer(-5), offer(1e9), offer(700)], [ACCEPT], "deal", 700, 1),
        ([offer(700)], [Rejection("hm", "no JSON")], "void", None, 1),
        ([offer(None)], [ACCEPT], "void", None, 0),
    ],
    ids=["accept-other-price", "overbid", "undercut", "last-turn", "no-deal", "walk", "absurd", "garbage", "no-price"],
)
def test_the_protocol_decides_what_moves_mean(buyer, seller, outcome, price, turns):
    transcript = play(Scripted(*buyer), Scripted(*seller))
    assert (transcript.outcome, transcript.price, transcript.turns) == (outcome, price, turns)


def test_a_move_past_ones_limit_is_asked_again_and_then_counts_as_holding():
    seller = Scripted(ACCEPT)
    transcript = play(Scripted(offer(500)), seller, turns=1)
    assert (transcript.outcome, transcript.held, transcript.moves[-1].price) == ("out-of-turns", 1, 1000)
    assert "below the least you can take" in seller.views[-1].rejections[0].reason


def test_neither_side_sees_the_others_private_values():
    buyer, seller = Scripted(offer(700)), Scripted(offer(900))
    play(buyer, seller)
    assert not any(word in repr(seller.views) for word in ("747", "951", "Emotion", "Speak"))
    assert "613" not in repr(buyer.views)


MOVES = st.lists(
    st.builds(
        Move, st.just(""), st.sampled_from(["offer", "offer", "accept", "walk"]), st.floats(300, 1300) | st.floats()
    ),
    min_size=1,
)


@given(MOVES, MOVES)
def test_nobody_ever_deals_past_their_own_limit(buyer, seller):
    transcript = play(Scripted(*buyer), Scripted(*seller))
    assert (transcript.outcome == "deal") == (transcript.price is not None)
    assert transcript.price is None or DESK.cost <= transcript.price <= DESK.budget
    assert transcript.turns == len(transcript.moves) // 2 <= 3
