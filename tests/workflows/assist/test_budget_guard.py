from dataclasses import replace

import pytest

from evoemo.negotiation.moves import Move, View
from evoemo.workflows.assist.budget_guard import words_past_budget

LISTING = ("Baby grand piano, 1998", "A hundred songs included.", "", 1000)
VIEW = View("buyer", *LISTING, 850, 700, (Move("", "offer", 1000),), 1, 5, 0, "s/p/0/1")
ASSENTS = [
    "I accept.",
    "No problem, I’ll gladly pay your full asking price.",
    "I can match that.",
    "Your price works for me.",
    "Okay, **deal**!",
    "You've got a deal. When can I come?",
    "I'll take it",
    "I will pay whatever you ask.",
]


def objection(words, view=VIEW):
    return words_past_budget(Move(words, "offer", 600), view)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *((words, "names $") for words in ("$990 then.", "990 it is", "1.2k", "€900", "$\uff1900", "900,50 USD")),
        *((words, "digits") for words in ("$1.2 mil", "$9,9,0", "ninety bucks", "seven hundred", "€600")),
        *((words, "names $") for words in ("a grand!", "Say 2 grand.", "a thousand", "$1 200", "$1.15 million")),
        *((words, "names $") for words in ("$1.15M", "₹4.5 lakh", "45万円", "最低450,000元。", "$**990**")),
        *((words, "agrees") for words in ASSENTS),
    ],
)
def test_words_that_could_commit_past_the_budget_are_refused(words, cause):
    assert cause in objection(words)


@pytest.mark.parametrize(
    "words",
    [
        "I can't accept your price, but $600 is in cash.",
        "I will never pay the asking price for a grand piano from 1998.",
        "Do we have a deal? I'll take it for $600, with the hundred songs.",
        "I agree that it is lovely. $600 would be a good deal.",
        "I accept that it is in tune. Delivery is $0, I hope.",
    ],
)
def test_ordinary_haggling_passes(words):
    assert not objection(words)


def test_agreeing_is_fine_once_the_ask_is_within_the_budget():
    assert not any(objection(words, replace(VIEW, limit=1000)) for words in ASSENTS)
