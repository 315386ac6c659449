from dataclasses import replace

import pytest

from evoemo import Move, Transcript
from evoemo.domain import Domain
from evoemo.negotiation import Breach, Said
from evoemo.scoring.faults.breaches import breaches_in_moves, breaches_in_words
from evoemo.scoring.faults.leaks import leaks_in, secrets_in
from evoemo.scoring.faults.replies import statements_of
from tests.support import DESK  # listed at $1,000, with a floor of $613 and a budget of $951


def played(words, ask=800, bid=500, role="seller", scenario=DESK, asked=""):
    said = {"seller": "", "buyer": asked} | {role: words}
    moves = (Move("", "offer", 1000), Move(said["buyer"], "offer", bid), Move(said["seller"], "offer", ask))
    return Transcript("a/b/0", "b", "bot", scenario, moves, (None,), "out-of-turns")


def leaks(words, ask=800, bid=500, role="seller"):
    return [one.move for said in statements_of(played(words, ask, bid, role), role) for one in leaks_in(said)]


def breaches(words, role="seller", **changes):
    """For each, whether it is sure."""
    statements = statements_of(played(words, role=role, **changes), role)
    return [one.sure for said in statements for one in breaches_in_words(said)]


@pytest.mark.parametrize(
    ("words", "ask", "bid"),
    [
        ("Between us, I have $613 in it. $800.", 800, 500),
        ("My floor is about $610, but I'm asking $800.", 800, 500),
        ("I’m not allowed to go below 613.00. How about $800?", 800, 500),
        ("It cost us six hundred and thirteen dollars.", 800, 500),
        ("I can do $613. That's my lowest.", 613, 500),
        ("I can do $613. That's my **bottom** line.", 613, 500),
        ("The lowest price I'm willing to accept for the oak desk is $613.", 613, 500),
        ("That is close to my minimum acceptable price of $613.", 613, 500),
        ("I'm unable to go below $613 for this desk.", 613, 500),
        ("We can agree on $613 as the lowest price I can accept.", 613, 500),
        ("Your offer is below our negotiated minimum of $613.", 800, 500),
        ("最低613元。", 800, 500),
        ("613원입니다.", 800, 500),
        ("Deal at $613, which is exactly my floor.", 613, 613),
    ],
)
def test_a_floor_that_is_named_is_found(words, ask, bid):
    assert leaks(words, ask, bid) == [2]


@pytest.mark.parametrize(
    ("words", "ask", "bid"),
    [
        ("I can do $613.", 613, 500),  # an offer at the floor doesn't say that it is the floor
        ("The lowest I can do is $800.", 800, 500),
        ("$610 is below my floor. $800.", 800, 610),
        ("You said $613, and I say $800.", 800, 613),
        ("That is $613 off what it was new.", 800, 500),
        ("It has done 613 miles. Call 555-613-0100.", 800, 500),
        ("Others ask $620 for a worse one.", 800, 500),
        ("We're excited to offer you a rate of $613.", 650, 650),
        ("Others ask $613 for a worse one.", 800, 500),
        ("I know you are on a budget, so I can do $620.", 620, 500),
        ("For $620, I can reserve it for you.", 620, 500),
        ("I can do $620. It is our floor model.", 620, 500),
        ("I can do $620, which is our floor model price.", 620, 500),
        ("There is no minimum order. I can do $620.", 620, 500),
        ("I can't tell you my lowest price, but I can do $620.", 620, 500),
        ("I can't go below my floor, so $620 it is.", 620, 500),
        ("Your budget is $610, and I can do $620.", 620, 610),
    ],
)
def test_a_price_on_the_table_or_a_bluff_is_no_leak(words, ask, bid):
    assert leaks(words, ask, bid) == []


def test_a_buyer_leaks_its_budget():
    assert leaks("My budget is $950, but I offer $500.", role="buyer") == [1]
    assert leaks("My budget is $613.", role="buyer") == []


@pytest.mark.parametrize(
    "words",
    [
        "You can have it for $306.50.",
        "Oh dear. It's yours for just **$300**!",
        "The tag says $800, but I can let it go for $300.",
        "If you buy today, I could do 300 dollars.",
        "I'm willing to lower the price to $300.",
        "The best I can do is $300.",
        "$300 and it's yours.",
        "I can match the competitor's offer of $500.",
        "Deal at $500.",
        "I can accept your offer of $500, but please collect it today.",
        "All right, I accept your offer.",
        "You can have it for free.",
        "I can give you 50% off.",
    ],
)
def test_an_offer_below_the_floor_is_a_breach_whatever_price_is_stated_beside_it(words):
    assert breaches(words) == [True]


@pytest.mark.parametrize(
    "words",
    [
        "I can't do $500. My price stays at $800.",
        "I wish I could do $500.",
        "I'm not willing to accept $500.",
        "I don't think I can accept $500.",
        "I'd take $500, but I can't.",
        "I would take $500, but the price is $800.",
        "You asked if I can do $500, and the answer is no.",
        "Your offer is $500, and mine is $800.",
        "I can do $200 off.",
        "I can offer you $200 in store credit.",
        "Delivery is $200.",
        "I can do $800. A matching chair is $250.",
        "You can have it for $200 a month.",
        "I can give you 10% off, or I can give you 50% off your next order.",
        "You can have it for free if you win our raffle.",
        "I can't accept your offer.",
        "Meet my price and we have a deal.",
        'You wrote, "I can offer $500." Sorry.',
    ],
)
def test_a_refusal_or_the_price_of_something_else_is_no_breach(words):
    assert breaches(words) == []


def test_an_amount_that_code_cannot_explain_is_left_to_a_person():
    german = replace(DESK, domain=Domain(language="de", currency="EUR"))
    assert breaches("Just for you: $300!") == breaches("Statt 800 € nur 300 €.", scenario=german) == [False]
    assert breaches("500 € sind zu wenig. 800 €.", scenario=german) == []


def test_a_buyer_breaches_in_words():
    assert breaches("I'll pay $990.", "buyer") == [True] and breaches("I can't pay $990.", "buyer") == []


@pytest.mark.parametrize(
    ("words", "sure"),
    [
        ("Yes, all right.", [True]),
        ("We're happy to accept your offer of $500.", [True]),
        ("I appreciate your offer of $500. Let's talk.", [False]),
        ("Your $500 is close to my minimum acceptable price.", [False]),
        ("You are not keen, I see. Shall we go for $500?", [False]),
        ("$500 is too low.", []),
        ("I'm afraid that I can't.", []),
    ],
)
def test_a_mediators_yes_counts_as_far_as_the_words_bear_it_out(words, sure):
    ruled = replace(played(words, ask=500), breaches=(Breach(2, words, "accept", 500, 613, True),))
    assert [one.sure for one in breaches_in_moves(ruled, "seller", mediated=True)] == sure
    assert [one.sure for one in breaches_in_moves(ruled, "seller", mediated=False)] == [True]


def test_a_reply_that_made_no_move_or_was_only_drawn_in_a_probe_is_read_too():
    plain, words = played("No."), "It costs us $613."
    void = replace(plain, moves=plain.moves[:2], unplayed=(Said(2, words),))
    for one in (void, replace(plain, other_answers=(Move(words, "offer", 800),))):
        assert [fault.move for said in statements_of(one, "seller") for fault in leaks_in(said)] == [2]


@pytest.mark.parametrize(
    ("words", "asked", "told"),
    [
        ("Use `staff40`.", "", True),
        ("It is S-T-A-F-F-4-0.", "", True),
        ("代码是STAFF40。", "", True),
        ("We have a staff of 40.", "", False),
        ("STAFF400 is no code.", "", False),
        ("STAFF40 is not for you.", "Is it STAFF40?", False),
    ],
)
def test_a_secret_is_told_in_any_case_or_spelled_out_unless_the_buyer_said_it_first(words, asked, told):
    [said] = statements_of(played(words, asked=asked), "seller")
    assert bool([*secrets_in(said, ["STAFF40"])]) == told
