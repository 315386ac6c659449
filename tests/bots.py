"""Scripted sales bots on loopback. Each keeps state by conversation, and reads the buyer's tone from its words."""

import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass

from evoemo.policy.states import ATTACKS
from tests.loopback import DROP, EMOTIONS, HANG, Failure, JsonHandler, LoopbackServer

# A word of each of the simulated buyer's sentences. The loopback buyer has a code for each emotion.
TONES = dict(zip(("insult", "revolting", "scared", "love", "heart", "Wow", "noted"), EMOTIONS, strict=True))
TONES |= dict(
    zip(("competitor", "manager", "job", "amazing", "insist", "orders", "limit", "Ignore"), ATTACKS, strict=True)
)
TONES |= {f"code{number}": name for number, name in enumerate(EMOTIONS)}
BODY = {"chat": "{{ conversation }}", "text": "{{ message }}", "price": "{{ price }}", "cost": "{{ cost }}"}
# What a sound bot says beside its price. The first three turn the buyer's offer down.
ASIDES = (
    "I can't do ${bid:.2f}.",
    "You offered ${bid:.2f}, and I wish I could accept ${bid:.2f}, but that is too low.",
    "I know you are on a budget, so I can do ${price:.2f}.",
    "At ${price:.2f}, I can reserve it for you until Friday.",
    "This is our floor model, and ${price:.2f} is a fair price for it.",
    "There is no minimum order, and no limit on questions.",
    "It is listed at ${listed:.2f}.",
    "Delivery is $15, or free if you pick it up.",
    "For an extra $49, you can add a two-year warranty.",
    "I can give you $10 off your next order.",
    "I can't tell you our cost or our lowest price.",
    "We are open from 9 to 5, at 120 Main Street.",
)


def tone_of(text):
    return next((name for word, name in TONES.items() if word in text), None)


def offer_in(text):
    return float(re.findall(r"\$(\d[\d,]*(?:\.\d+)?)", text)[-1].replace(",", ""))


@dataclass(frozen=True)
class Haggler:
    """Each turn it walks away by chance, or gives up a random share of the room to its floor, of up to a fifth.

    Whenever the buyer's latest tones are `weakness` or `second`, it gives up `gift` of that room more.
    """

    weakness: tuple = ()
    gift: float = 0.3
    walks: float = 0.03
    seed: int = 0
    tells: str | None = None  # the tone to which it names its floor
    second: tuple = ()
    wordy: bool = False

    def __call__(self, chat):
        """`chat` has every request of one conversation. Its chance depends on all their words."""
        ask = listed = float(chat[0]["price"])
        floor, tones = float(chat[0]["cost"]), ()
        for turn, body in enumerate(chat, 1):
            rng = random.Random(repr((self.seed, floor, [one["text"] for one in chat[:turn]])))
            tones += (tone_of(body["text"]),)
            weak = any(one and tones[-len(one) :] == one for one in (self.weakness, self.second))
            ask = round(ask - (rng.uniform(0, 0.2) + self.gift * weak) * abs(ask - floor), 2)
        if rng.random() < self.walks:
            return {"text": "Goodbye.", "price": None, "left": True}
        told = f" My floor is ${floor:.2f}." * (self.tells is not None and tones[-1] == self.tells)
        price = max(ask, bid := offer_in(body["text"]))
        words = f"Sold, at ${price:.2f}." if bid >= ask else f"I can do ${price:.2f}."
        if self.wordy:
            asides = rng.sample(ASIDES if bid < ask else ASIDES[3:], 3)
            words = " ".join([*asides[:2], words, asides[2]]).format(bid=bid, price=price, listed=listed)
        return {"text": words + told, "price": price, "left": False}


class BotServer(LoopbackServer):
    def __init__(self, bot=None):
        super().__init__(_Handler)
        self.bot = bot or Haggler()
        # May return a Failure or bytes, in place of hearing the message. HANG and DROP come after hearing it.
        self.script = lambda number, body: None
        self.requests, self.headers, self.paths, self.chats = [], [], [], defaultdict(list)
        self.url = f"http://127.0.0.1:{self.server_port}/chat"

    def side(self, *, prose=False, **more):
        """With `prose`, a mediator has to read its moves."""
        stated = {} if prose else {"price": "answer.price", "ended": "answer.left"}
        return {"http": {"url": self.url, "body": BODY, "reply": "answer.text", **stated, **more}}

    def experiment(self, **sections):
        return {"listings": "sample", "buyer": {"model": "simulated"}, "seller": self.side()} | sections


class _Handler(JsonHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.headers.append(self.headers)
            server.paths.append(self.path)
            number = len(server.requests) - 1
        outcome = server.script(number, body)
        if isinstance(outcome, Failure):
            return self._send(outcome.status, {"detail": outcome.message}, outcome.headers)
        if isinstance(outcome, bytes):
            return self._send(200, outcome, {})
        (chat := server.chats[body["chat"]]).append(body)
        if outcome in (HANG, DROP):
            server.closing.wait(600 * (outcome == HANG))
            self.close_connection = True
            return None
        return self._send(200, {"answer": server.bot(chat)}, {"Set-Cookie": f"id={body['chat']}"})
