import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.reading import labelled, outcome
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
        ("I'd do 90", "offer", (90,)),  # which the listing has too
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
        ("Deal", Move("", "accept"), False),
        ("No.", Move("", "walk"), False),
    ],
)
def test_a_models_reading_stands_only_if_it_ends_nothing_and_code_has_nothing_against_it(words, ruling, sure):
    assert weigh_ruling(ruling, read_message(words, AT), AT).sure == sure


def test_real_sellers_are_seldom_misread_without_a_question(corpus):
    outcomes = [outcome(*case) for case in labelled("test")]
    assert len(outcomes) >= 200 and outcomes.count("silently wrong") < 0.02 * len(outcomes)
    assert outcomes.count("right") > 0.7 * len(outcomes)
