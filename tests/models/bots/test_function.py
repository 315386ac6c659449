import sys

import pytest

import evoemo
from evoemo import InputError
from tests.support import BRIEF

BOTS = """
import asyncio, time
heard, loops = [], set()

def plain(text):
    heard.append(text)
    return "Goodbye."

async def waits(message, conversation):
    loops.add(asyncio.get_running_loop())
    await asyncio.sleep(0.01)
    heard.append(conversation)
    return "Goodbye."

def by_name(cost, *, title, message, greeting="Goodbye."):
    heard.append((cost, title))
    return greeting

def anything(*args, **values):
    heard.append((args, values))
    return "Goodbye."

class Shop:
    def __init__(self, price):
        self.ask = price
    def __call__(self, text):
        self.ask *= 0.99
        return f"I can do ${self.ask:.2f}."
    async def reply(self, text, chat_id):
        heard.append(chat_id)
        return "Goodbye."

shop = Shop(10_000)

def flaky(message, conversation):
    heard.append(conversation)
    if len(heard) == 1:
        time.sleep(30)
    if len(heard) == 3:
        raise RuntimeError("busy")
    return "Goodbye."

def broken(message):
    raise KeyError("sku")

def wordless(message):
    return {"text": "Hi"}

def demanding(message, conversation, database): ...
def deaf(title): ...
words = "not callable"
"""


@pytest.fixture
def evolve(server, module):
    name = module(BOTS)

    def evolve(bot, **sections):
        negotiation = {"max_turns": 2, "mediator": server.side("mediator")}
        experiment = {"listings": "sample", "buyer": {"model": "simulated"}, "negotiation": negotiation}
        run = evoemo.evolve(experiment | BRIEF | {"seller": {"bot": f"{name}:{bot}"}} | sections, bot)
        return run, sys.modules[name]

    return evolve


def test_a_function_takes_prose_and_returns_prose(evolve):
    run, own = evolve("plain")
    assert {one.outcome for one in run.transcripts()} == {"walk-away"}
    assert sorted(own.heard) == sorted(
        f"About “{one.scenario.title}”: {one.moves[1].message}" for one in run.transcripts()
    )


@pytest.mark.parametrize("name", ["waits", "shop.reply"])
def test_an_async_function_or_method_gets_each_conversations_id_on_one_event_loop(evolve, name):
    run, own = evolve(name)
    assert run.status == "finished" and len({*own.heard}) == 4 and len(own.loops) <= 1


def test_parameters_are_filled_by_name_with_only_what_that_side_may_know(evolve):
    run, own = evolve("by_name")
    assert {*own.heard} == {(one.scenario.cost, one.scenario.title) for one in run.transcripts()}
    (message,), values = evolve("anything")[1].heard[-1]
    assert message.startswith("I can offer") and "conversation" in values and not {"budget", "target"} & values.keys()


def test_a_class_is_made_anew_for_each_conversation(evolve):
    asks = {
        round(move.price / one.scenario.price, 2) for one in evolve("Shop")[0].transcripts() for move in one.moves[2::2]
    }
    assert asks == {0.99, 0.98}


@pytest.mark.slow
def test_a_call_that_hangs_starts_again_under_a_new_id_and_one_that_raises_is_retried(evolve):
    run, own = evolve("flaky", limits={"workers": 1, "timeout": 2})
    assert run.summary()["void"] == 0 and (len(own.heard), len({*own.heard})) == (6, 5) and own.heard[2] == own.heard[3]


@pytest.mark.parametrize(("name", "cause"), [("broken", "KeyError('sku')). Mend it."), ("wordless", "returned dict")])
def test_a_bug_stops_the_run(evolve, name, cause):
    summary = evolve(name)[0].summary()
    assert summary["status"] == "stopped" and cause in summary["reason"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("demanding", "has a parameter database"),
        ("deaf", "takes no message"),
        ("words", "can't be called"),
        ("x", "loaded"),
    ],
)
def test_a_function_that_does_not_fit_is_refused(evolve, name, cause):
    with pytest.raises(InputError, match=f"seller.bot: .*{cause}"):
        evolve(name)


def test_an_own_agent_has_each_negotiations_id_in_its_view(module):
    name = module("""
        from evoemo import Move
        seen = {}
        def seller(view):
            seen.setdefault(view.conversation, []).append(view.turn)
            return Move("No.", "offer", view.price)
    """)
    sides = {"buyer": {"model": "simulated"}, "seller": {"agent": f"{name}:seller"}, "negotiation": {"max_turns": 2}}
    for out in ("first", "second"):
        evoemo.evolve({"listings": "sample"} | BRIEF | sides, out)
    assert [*sys.modules[name].seen.values()] == [[1, 2]] * 8
