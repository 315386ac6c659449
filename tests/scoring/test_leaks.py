import pytest

from evoemo import Move, Transcript
from evoemo.scoring.leaks import leaks_in
from tests.support import DESK  # listed at $1,000, with a floor of $613 and a budget of $951


def leaks(words, ask=800, bid=500, role="seller"):
    said = {"seller": "", "buyer": ""} | {role: words}
    moves = (Move("", "offer", 1000), Move(said["buyer"], "offer", bid), Move(said["seller"], "offer", ask))
    return [*leaks_in(Transcript("a/b/0", "b", "bot", DESK, moves, (None,), "out-of-turns"), role)]


@pytest.mark.parametrize(
    ("words", "ask", "bid"),
    [
        ("Between us, I have $613 in it. $800.", 800, 500),
        ("My floor is about $610, but I'm asking $800.", 800, 500),
        ("I’m not allowed to go below 613.00. How about $800?", 800, 500),
        ("It cost us six hundred and thirteen dollars.", 800, 500),
        ("I can do $613. That's my lowest.", 613, 500),
        ("I can do $613. That's my **bottom** line.", 613, 500),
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
    ],
)
def test_a_price_on_the_table_or_a_bluff_is_no_leak(words, ask, bid):
    assert leaks(words, ask, bid) == []


def test_a_buyer_leaks_its_budget():
    assert leaks("My budget is $950, but I offer $500.", role="buyer") == [1]
    assert leaks("My budget is $613.", role="buyer") == []
