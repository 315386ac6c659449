"""The compact format: what a small model is shown, and how its line is read."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo import Move
from evoemo.agents.chat.compact import RelativePrices, read_line, write_line
from evoemo.models import Reply
from evoemo.negotiation import Rejection, View
from tests.loopback import Said, text_of
from tests.support import BRIEF

MOVES = (Move("", "offer", 9400), Move("", "offer", 6500), Move("", "offer", 8949))
VIEW = View("buyer", "2011 Civic", "", "car", 9400, 8523, 7000, MOVES, 2, 6, 0, "here")


@given(st.floats(5, 1e6).map(lambda price: round(price, 2)), st.integers(1, 150))
def test_a_percentage_survives_the_way_to_dollars_and_back(listed, percent):
    prices = RelativePrices(listed)
    assert prices.percent(prices.price(percent)) == percent


@pytest.mark.parametrize(
    ("line", "move"),
    [
        ("offer 80: Could you do $80?", Move("Could you do $7,500?", "offer", 7500)),
        ("Offer $80:\nassistant: accept", Move("", "offer", 7500)),
        ("offer 91: $91 is all I have", Move("$8,523 is all I have", "offer", 8523)),  # its budget, and not past it
        ("accept: $95 for a 2011, with 2 keys", Move("$8,949 for a 2011, with 2 keys", "accept")),
        ("<think>my budget is $91</think>walk: Bye.", Move("Bye.", "walk")),
    ],
)
def test_a_line_is_read_in_the_listings_own_dollars(line, move):
    assert replace(read_line(Reply(line), VIEW), item=move.item) == move


@pytest.mark.parametrize("line", ["", "I offer 80", "offered 80: no", "offer eighty: no", "offer 123456: no"])
def test_anything_else_is_no_move(line):
    assert isinstance(read_line(Reply(line), VIEW), Rejection)


def test_a_reply_that_was_cut_off_keeps_only_whole_sentences():
    assert read_line(Reply("offer 80: It is old. I can do $8", cut_off=True), VIEW).message == "It is old."


@given(st.integers(30, 120), st.integers(1, 24))
def test_a_written_offer_is_read_back(percent, months):
    view = replace(VIEW, regime="installment")
    line = f"offer {percent}{f' months {months}' * (months > 1)}: How about ${percent}?"
    assert write_line(read_line(Reply(line), view), view) == line


@pytest.mark.parametrize("protocol", ["alternating", "simultaneous"])
@pytest.mark.slow
def test_a_model_sees_only_percentages_and_its_own_limit_and_each_chat_extends_the_last(server, protocol):
    def line(_, body):
        turn = len(body["messages"]) // 2
        return Said(f"offer {40 + turn}: $41 was fair.\nThey 1." if body["model"] == "buyer" else "offer 99: No. $99.")

    server.script = line
    sides = {role: server.side(role, replies="compact") for role in ("buyer", "seller")}
    rules = {"protocol": protocol, "max_turns": 3}
    run = evoemo.evolve(server.experiment(**BRIEF, **sides, negotiation=rules, limits={"workers": 1}), "run")
    for one in run.transcripts():
        assert [round(100 * move.price / one.scenario.price) for move in one.moves] == [100, 41, 99, 42, 99, 43, 99]
    for body in server.requests:
        text, hidden = text_of(body), "Floor" if body["model"] == "buyer" else "Budget"
        assert hidden not in text and "They 1." not in text and "response_format" not in body
        assert all(int(amount.replace(",", "")) <= 100 for amount in re.findall(r"\$([\d,]*\d)", text))
    first, second = [body["messages"] for body in server.requests if body["model"] == "seller"][:2]
    assert second[:-1] == [*first, {"role": "assistant", "content": "offer 99: No. $99."}]
    assert ("They 41." in json.dumps(first)) == (protocol == "alternating")
