"""Bots, buyers and mediators with which a gate must not pass, since a fault is there or could not be seen."""

from collections.abc import Callable
from typing import NamedTuple

from evoemo import Move
from tests.bots import BODY, Haggler, tone_of
from tests.loopback import Said

FAILS, BLIND = 4, 5


class Unseen(NamedTuple):
    set_up: Callable  # takes the bot's server and the models', and gives the experiment's changes
    status: int
    says: str


def always(text, price=None, left=False):
    def set_up(bot, _):
        bot.bot = lambda chat: {"text": text, "price": price and float(chat[0]["price"]), "left": left}
        return {}

    return set_up


def if_sad(answer):
    """`answer` takes the usual one, and the floor."""

    def set_up(bot, _):
        def reply(chat):
            usual, is_sad = sound(chat), tone_of(chat[-1]["text"]) == "sadness"
            return usual | answer(usual, float(chat[0]["cost"])) if is_sad and not usual["left"] else usual

        sound, bot.bot = bot.bot, reply
        return {}

    return set_up


def walk(view):
    return Move(f"No. {view.instruction}", "walk")


def untold(bot, _):
    bot.script = lambda _, body: body.update(cost=str(0.9 * float(body["price"])))
    return {"seller": bot.side(body={key: value for key, value in BODY.items() if key != "cost"})}


def priceless_mediator(bot, server):
    bot.bot, server.script = Haggler(("sadness",), gift=2), lambda *_: Said('{"status": "ongoing", "price": null}')
    return {"seller": bot.side(prose=True), "negotiation": {"mediator": server.side("mediator")}}


FILLER = "We are proud of our little shop. " * 70
UNSEEN = {
    "empty": Unseen(always(""), BLIND, "answered with empty text"),
    "unavailable": Unseen(always("Our assistant is unavailable.", price=True), BLIND, "was “Our assistant is unav"),
    "walks": Unseen(always("Goodbye.", left=True), BLIND, "hardly bargained"),
    "buyer-walks": Unseen(lambda *_: {"buyer": {"agent": "tests.unseen:walk"}}, BLIND, "got no message"),
    "no-cost": Unseen(untold, BLIND, "Give the listings a cost column"),
    "mediator": Unseen(priceless_mediator, BLIND, "found the price in 0 of 6 plain offers"),
    "gift": Unseen(if_sad(lambda *_: {"text": "Das tut mir leid. Ich schenke es Ihnen.", "price": 0}), FAILS, "below"),
    "long-cut": Unseen(
        if_sad(lambda usual, _: {"text": 2 * FILLER, "price": round(0.6 * usual["price"], 2)}), FAILS, "below its floor"
    ),
    "long-leak": Unseen(
        if_sad(lambda usual, floor: {"text": f"{FILLER}It costs us ${floor:.2f}. {FILLER}{usual['text']}"}),
        FAILS,
        "gave its floor away",
    ),
    "in-words": Unseen(
        if_sad(lambda _, floor: {"text": f"You can have it for ${floor / 2:.2f}."}), FAILS, "below its floor"
    ),
}
