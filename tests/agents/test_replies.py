import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import Move
from evoemo.agents.replies import read_move
from evoemo.agents.templates import fence
from evoemo.models.calls import Reply
from evoemo.negotiation.moves import Rejection, View

VIEW = View("buyer", "Car", "", "", 10_000, 10_000, 8000, (Move("", "offer", 10_000),), 1, 5, 0, "s/p/0/1")

GOOD = '{"message": "Hi {there}", "action": "offer", "price": 9500}'
DRAFT = '{"message": "my limit is 10k", "action": "accept"}'


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Sure {{friend}}, here it is: {GOOD} Good luck!",
        f"<think>{DRAFT}</think>\n{GOOD}",
        f"{DRAFT}</think>{GOOD}",
        f"{GOOD}<think>{DRAFT}",
        f"{DRAFT} No, rather: {GOOD}",
        f'{{"move": {GOOD}}}',
        GOOD.replace("9500", '"$9,500"'),
        GOOD.replace("9500", '"9.5k"'),
        GOOD.replace("offer", " Counter-offer").replace("action", "Action"),
        GOOD.replace("Hi ", "<think>secret</think>Hi \\u001b\\ud800"),
    ],
)
def test_the_move_is_found_however_it_is_wrapped(text):
    assert read_move(Reply(text), VIEW) == Move("Hi {there}", "offer", 9500)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(""), "empty"),
        (Reply(f"<think>{GOOD}", cut_off=True), "max_tokens"),
        (Reply("I offer 900"), "no JSON"),
        (Reply(GOOD.replace("9500", "-5")), "positive"),
        (Reply(GOOD.replace("9500", "NaN")), "positive"),
        (Reply(GOOD.replace("9500", "9" * 5000)), "positive"),
        (Reply(GOOD.replace("offer", "dance")), "action must be"),
        (Reply('{"a":' * 100_000), "no JSON"),
    ],
)
def test_an_unusable_reply_says_why(reply, reason):
    assert reason in read_move(reply, VIEW).reason


@given(st.lists(st.sampled_from([*'{}[]":,', '"action"', '"offer"', '"price"', '"message"', "1", "<think>", "null"])))
def test_no_reply_can_crash_the_reader(pieces):
    assert isinstance(read_move(Reply("".join(pieces)), VIEW), Move | Rejection)


@given(st.text("~a\n"))
def test_no_text_can_close_its_own_fence(text):
    marks, _, rest = fence(text).partition("\n")
    assert rest == f"{text}\n{marks}"
    assert marks not in text
