from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.reading import hard, labelled, outcome
from evoemo.negotiation import Move
from evoemo.workflows.assist.position import Position
from evoemo.workflows.assist.reading import Reading, read_message, weigh_ruling

AT = Position(120, 120, 80, bid_is_last=True, listing="Oak desk, model 90, from 2019")


@pytest.mark.parametrize(
    ("words", "prices"),
    [
        ("Price is firm. Can you come at 5:30?", ()),
        ("No.", ()),
        ("I can't do 80", ()),
        ("Still $120, it is 100 inches long", ()),
        ("I paid $400 new, lowest is 100", (100,)),
        ("$80 is too low, but I could do $105.", (105,)),
        ("call 555-123-4567, 95 works", (95,)),
        ("110obo, it's from 2019", (110,)),
        ("\uff19\uff15 then", (95,)),
        ("I'd do 90", (90,)),
        ("**$105** and it's yours", (105,)),
        ("Sorry, best I can do is 100 if you pick it up today.", (100,)),
    ],
)
def test_a_plain_message_is_read(words, prices):
    assert read_message(words, AT) == Reading("offer", prices, sure=True)


@pytest.mark.parametrize(
    ("words", "action", "prices"),
    [
        ("I can take $10 off", "offer", (110,)),
        ("a hundred and it's yours", "offer", (100,)),
        ("one fifteen", "offer", (115,)),
        ("Let's split the difference", "offer", (100,)),
        ("Either $110 delivered or $100.", "offer", (100, 110)),
        ("Someone offered me 100", "offer", (100,)),
        ("Deal! Come by at 6, I'm at 104 Maple Street", "accept", (104,)),
        ("I paid 300 and already turned down 100", "offer", (100, 300)),
        ("The matching chair is $90 if you want it too", "offer", (90,)),
        ("There is a chair. I'd take 90", "offer", (90,)),
        ("No thanks. Shipping alone would be $85", "offer", (85,)),
        ("90? No way", "offer", (90,)),
        ("I want 120 but it's yours", "offer", ()),
        ("Ok but no lower", "accept", ()),
        ("Too low, but oh well", "offer", ()),
        ("I can come down 90", "offer", (90,)),
        ("I could do €100", "offer", (100,)),
        ("Now it's $150", "offer", (150,)),
        ("Fine, $70.", "offer", (70,)),
        ("ok deal, when can you pick up?", "accept", ()),
        ("OK, $80.", "accept", ()),
        ("That's a bit low, but fine", "accept", ()),
        ("👍", "accept", ()),
        ("Sorry, it's sold", "walk", ()),
    ],
)
def test_any_other_is_a_question_with_its_likeliest_reading(words, action, prices):
    assert read_message(words, AT) == Reading(action, prices, sure=False)


@pytest.mark.parametrize(
    ("words", "action", "prices"),
    [
        ("Sorry, forget the 100, my wife says the price is $120", "offer", (120,)),
        ("alright ill take your offer", "accept", ()),
        ("never mind, it's taken", "walk", ()),
        ("my cousin wants it", "offer", ()),
    ],
)
def test_a_message_after_their_own_offer_is_asked_about_too(words, action, prices):
    assert read_message(words, replace(AT, ask=100, bid_is_last=False)) == Reading(action, prices, sure=False)


@pytest.mark.parametrize(
    ("words", "sure"),
    [
        ("Hi! Yes, it's still available.", True),
        ("No pets, no smoking", True),
        ("No, sorry", False),
        ("I need it", False),
    ],
)
def test_small_talk_before_any_offer_needs_no_question_unless_it_may_be_an_end(words, sure):
    assert read_message(words, Position(120, 120)).sure == sure


@given(st.sampled_from(["I could do 100", "Too low", "Price is firm"]), st.data())
def test_a_word_that_code_does_not_know_always_brings_a_question(words, data):
    known = words.split()
    known.insert(data.draw(st.integers(0, len(known))), data.draw(st.sampled_from(["zork", ", zork,", "🙂", "да"])))
    assert read_message(words, AT).sure and not read_message(" ".join(known), AT).sure


PIECES = [
    "$",
    "80",
    "100",
    "5",
    "1,2",
    "k",
    " ",
    ".",
    "off",
    "deal",
    "not",
    "paid",
    "hundred",
    "a ",
    "²",
    "İ",
    "five",
    "-",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_no_words_end_a_negotiation_or_take_the_ask_out_of_the_gap_without_a_question(words):
    reading = read_message(words, AT)
    assert not reading.sure or (reading.action == "offer" and all(80 < price < 120 for price in reading.prices))


@pytest.mark.parametrize(
    ("words", "ruling", "sure"),
    [
        ("I can take $10 off", Move("", "offer", 110), True),
        ("I can take $10 off", Move("", "offer", 10), False),
        ("I can take $10 off", Move("", "offer", 120), False),
        ("Do you have a van?", Move("", "offer", 120), True),
        ("I could do 100", Move("", "offer", 90), False),
        ("Could you come up a bit?", Move("", "offer", 100), False),
        ("Shall we split the difference?", Move("", "offer", 100), False),
        ("never mind, it's taken", Move("", "offer", 120), False),
        ("Deal", Move("", "accept"), False),
        ("No.", Move("", "walk"), False),
    ],
)
def test_a_models_reading_stands_only_if_it_ends_nothing_and_code_has_nothing_against_it(words, ruling, sure):
    assert weigh_ruling(ruling, read_message(words, AT), words, AT).sure == sure


def test_real_sellers_are_seldom_misread_without_a_question(corpus):
    outcomes = [outcome(*case) for case in labelled("test")]
    assert len(outcomes) >= 200 and outcomes.count("silently wrong") < 0.01 * len(outcomes)
    assert outcomes.count("right") > 0.15 * len(outcomes)


def test_hard_messages_are_seldom_misread_without_a_question():
    outcomes = [outcome(*case) for case in hard()]
    assert len(outcomes) == 200 and outcomes.count("silently wrong") < 6 and "right" in outcomes
