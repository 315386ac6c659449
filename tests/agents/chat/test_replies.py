import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import Move
from evoemo.agents.chat.objects import answer_in
from evoemo.agents.chat.replies import read_move
from evoemo.agents.prompts.templates import fence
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
        f"{GOOD}\nAgain: {GOOD.replace('9500', '9500.0')}",
        f'The format is {{"message": "…", "action": "offer" | "accept", "price": 950}}, so: {GOOD}',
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
    "marked",
    [
        *(f"<{tag}>SECRET</{tag}>" for tag in ("thought", "Thinking", "reflection", "scratchpad", "seed:think")),
        '<think type="private">a <think>b</think> SECRET</think>',
        "SECRET</thought>",
        "[THINK]SECRET[/THINK]",
        "◁think▷SECRET◁/think▷",
        "<|begin_of_thought|>SECRET<|end_of_thought|><|begin_of_solution|>",
        "<|START_THINKING|>SECRET<|END_THINKING|><|START_RESPONSE|>",
        "<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>",
        "analysisSECRETassistantfinal",
        "<|channel>thought SECRET<channel|>",
        "Here is my thought process: SECRET Here is my response:",
        "```thinking SECRET```",
    ],
)
def test_no_models_reasoning_is_passed_on(marked):
    assert answer_in(Reply(f"{marked} I can do $90.")) == "I can do $90."
    assert read_move(Reply(marked.replace("SECRET", DRAFT) + GOOD), VIEW).action == "offer"
    inside = read_move(Reply(json.dumps({"message": f"{marked}Hi", "action": "walk"})), VIEW)
    # With no opening mark, all before the closing one is reasoning, the start of the JSON too.
    is_unopened = marked in ("SECRET</thought>", "analysisSECRETassistantfinal")
    assert "no JSON object" in inside.reason if is_unopened else inside == Move("Hi", "walk")


@pytest.mark.parametrize(
    "reply",
    [
        Reply(f'{GOOD}\nSeller: {{"message": "No.", "action": "offer", "price": 10000}}\nBuyer: {DRAFT}'),
        Reply(f"{DRAFT} No, rather: {GOOD}"),
        Reply(f"{DRAFT} No, rather: {GOOD[:-1]}"),
        Reply(f'{DRAFT} No, rather: {{"message": "I can do'),
        Reply(f"{DRAFT} No, rather: {{action: 'offer', price: 9500}}"),
        Reply(f"{GOOD.replace('9500', '$9500')} Seller: No. Buyer: {DRAFT}"),
        Reply(f"{DRAFT} But wait, that is my whole", cut_off=True),
        Reply('{"action": "offer", "price": 9500, "action": "accept"}'),
        Reply('{"message": "Deal, at $9,177", "action": "accept", "price": 9177}'),
        Reply('{"message": "Deal, at $9,177.", "action": "accept"}'),
    ],
)
def test_an_unclear_reply_is_asked_again(reply):
    assert read_move(reply, VIEW).unclear


@pytest.mark.parametrize("price", ["null", "0", '""', "10000", '"$10k"', "9999.5", "10500"])
def test_an_accept_stands_unless_it_names_a_better_price(price):
    reply = Reply(f'{{"message": "I hoped for $9,000, but $10,000 it is.", "action": "accept", "price": {price}}}')
    assert read_move(reply, VIEW).action == "accept"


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
