from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import Move
from evoemo.market.scenarios import Item
from evoemo.negotiation.moves import Candidate, Match, Rejection
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.policy import baselines
from tests.support import DESK, Scripted

ACCEPT, WALK = Move("ok", "accept"), Move("bye", "walk")


def offer(price):
    return Move("well", "offer", price)


def play(buyer, seller, turns=3, scenario=DESK):
    return Alternating(turns).negotiate(
        Match("s/p/0", Candidate(baselines()["uniform"]), scenario, 0, "seller"), buyer, seller
    )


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


SHOP = replace(DESK, regime="installment", interest=0.12, substitutes=(Item("Pine desk", "", 800, 437, 0.7),))


@pytest.mark.parametrize(
    ("buyer", "seller", "price", "item", "months"),
    [
        ([offer(700), ACCEPT], [Move("", "offer", 600, 1)], 600, 1, 1),
        ([offer(700), Move("", "accept", item=0)], [offer(900), Move("", "offer", 600, 1)], 900, 0, 1),
        ([Move("", "offer", 500, 1)], [ACCEPT], 500, 1, 1),  # below the first item's cost, but not this one's
        ([Move("", "offer", 850, 1)], [ACCEPT], 800, 1, 1),  # the listed price stands
        # 1000/12 × (1 − 1.01⁻¹²)/(1 − 1.01⁻¹) = 947.30: within the budget of 951, though its total is not.
        ([offer(700), ACCEPT], [Move("", "offer", 1000, months=12)], 947.30, 0, 12),
        ([offer(700), offer(949)], [Move("", "offer", 1000, months=12)], 947.30, 0, 12),
    ],
)
def test_a_deal_names_its_item_and_is_worth_its_present_value(buyer, seller, price, item, months):
    transcript = play(Scripted(*buyer), Scripted(*seller), scenario=SHOP)
    assert (transcript.price, transcript.moves[-1].item, transcript.moves[-1].months) == (price, item, months)


@pytest.mark.parametrize(
    ("move", "scenario", "reason"),
    [
        (Move("", "offer", 700, 1), DESK, "one of the 1 on sale"),
        (Move("", "offer", 700, -1), SHOP, "one of the 2 on sale"),
        (Move("", "offer", 700, months=12), DESK, "payment is at once"),
        (Move("", "offer", 700, months=0), SHOP, "from 1 to 60"),
    ],
)
def test_a_market_allows_only_its_own_kinds_of_move(move, scenario, reason):
    assert reason in play(Scripted(move), Scripted(ACCEPT), scenario=scenario).void_reason


ACTIONS = st.sampled_from(["offer", "offer", "offer", "accept"])
TERMS = st.lists(
    st.builds(Move, st.just(""), ACTIONS, st.floats(300, 1300), st.none() | st.integers(0, 1), st.integers(1, 60)),
    min_size=1,
)


@given(TERMS, TERMS)
def test_no_choice_of_item_or_terms_gets_a_deal_past_a_limit(buyer, seller):
    transcript = play(Scripted(*buyer), Scripted(*seller), scenario=SHOP)
    assert transcript.price is None or transcript.item.cost <= transcript.price <= SHOP.budget


def test_private_reasoning_is_stored_and_never_reaches_the_other_side():
    seller = Scripted(offer(900))
    transcript = play(Scripted(Move("hi", "offer", 700, reasoning="bluff them")), seller, scenario=SHOP)
    assert transcript.moves[1].reasoning == "bluff them" and "bluff" not in repr(seller.views)
    assert "0.7" not in repr(seller.views)  # nor does the substitute's worth to the buyer
