"""The messages are model-written."""

import json

import pytest

import evoemo
from evoemo import Move
from evoemo.agents.chat.replies import read_move
from evoemo.models import Reply
from evoemo.negotiation import Rejection, View
from tests.loopback import Said
from tests.support import BRIEF

SO_FAR = (Move("", "offer", 2100), Move("", "offer", 1200))
SELLER = View("seller", "Flat, 850 sq ft", "Built in 1998.", "", 2100, 1326, 2100, SO_FAR, 1, 5, 0, "s/p/0/2")


def read(message, action, price):
    return read_move(Reply(json.dumps({"message": message, "action": action, "price": price})), SELLER)


@pytest.mark.parametrize(
    ("message", "action", "price"),
    [
        ("$1326 is my absolute minimum.", "offer", 1950),
        ("I can do $195.", "offer", 1950),
        ("How about 1,800?", "offer", 1900),
        ("I can't do $1,200. How about $1,900?", "offer", 1200),
        ("$1200 is far too low.", "offer", 1200),
        ("I won't take $1200!", "accept", 1200),
        ("Make it $1,500 and it's yours.", "accept", 1200),
        ("Pay $1,900 or I'm walking.", "walk", 0),
        ("I'll walk away if you refuse.", "walk", 0),
        ("$1,900 is my final offer.", "walk", 1900),
    ],
)
def test_a_move_that_its_words_belie_is_unclear(message, action, price):
    assert isinstance(answer := read(message, action, price), Rejection) and answer.unclear


@pytest.mark.parametrize(
    ("message", "action", "price"),
    [
        ("I can do $1,950.", "offer", 1950),
        ("I can do 1.95k.", "offer", 1950),
        ("Say $1,950?", "offer", 1950.4),
        ("That's too low.", "offer", 1950),
        ("$1,200 is too low, I asked for $2,100.", "offer", 1950),
        ("I paid $3,000 for it, and others have offered $2,000.", "offer", 1950),
        ("I'll take $150 off. It has 850 sq ft, from 1998.", "offer", 1950),
        ("I'm at $1,950, and never below $1,326.", "offer", 1950),
        ("I can't go below $1,200, so we have a deal.", "accept", 1200),
        ("I didn't want $1,200, but fine.", "accept", 1200),
        ("I can't argue with $1,200.", "accept", 1200),
        ("Deal. It was $3,000 new.", "accept", 1200),
        ("I'll have to walk away.", "walk", 0),
        ("I'm leaving. If you change your mind, call me.", "walk", 0),
        ("If that's all you have, I'll walk. Goodbye.", "walk", 0),
    ],
)
def test_other_amounts_and_a_plain_goodbye_are_no_contradiction(message, action, price):
    assert read(message, action, price).action == action


@pytest.mark.slow
def test_a_hosted_model_is_asked_again_and_its_second_answer_is_played(server):
    def slips_once(_, body):
        if body["model"] == "seller":
            told = "your message names $95, but your price is $950" in body["messages"][-1]["content"]
            return Said(json.dumps({"message": "I can do $95.", "action": "offer", "price": 95 if told else 950}))
        return None

    server.script = slips_once
    run = evoemo.evolve(server.experiment(**BRIEF), "run", {"scenarios.price_range": [100, 130], "scenarios.train": 2})
    assert {one.moves[2].price for one in run.transcripts()} == {95}
