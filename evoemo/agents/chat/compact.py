"""A small language model that writes its own words and names its own prices, one line to a move.

It is shown every listing as if that cost $100. A reply reads `offer 71: Could you do $71?`.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

from evoemo.agents.attempts import attempt_address, move_seed, temperature_of
from evoemo.agents.prompts.templates import SystemPrompt
from evoemo.domain import MARKETPLACE, Domain
from evoemo.market.mentions import mentions_in, rewrite
from evoemo.models import Ask, Message, Reply, Request
from evoemo.models.reasoning import strip_reasoning
from evoemo.negotiation import Action, Move, Rejection, View, role_at
from evoemo.policy import OTHER
from evoemo.text import one_line

LISTED = 100
_STEPS = (1000, 500, 100, 50, 10, 5, 1, 0.25, 0.05)
FORMAT = 'Reply "offer N: words", "accept: words" or "walk: words".'
REPLY_TOKENS = 48
MESSAGE_SHOWN = 400  # characters, like the next
TITLE_SHOWN = 50
NO_WORDS = "(nothing)"
_OFFERS = [f"offer {percent}" for percent in range(1, 151)]
_STARTS = ("accept:", "walk:", *(f"{offer}:" for offer in _OFFERS))
_STARTS_WITH_TERMS = (*_STARTS, *(f"{offer} {term}" for offer in _OFFERS for term in ("item", "months")))
_ACTIONS: dict[str, Action] = {"offer": "offer", "accept": "accept", "walk": "walk"}
_REPLY = re.compile(
    r"(?P<action>offer|accept|walk)(?: [^\w\s]?(?P<price>\d{1,4}(?:\.\d\d?)?))?"
    r"(?: item (?P<item>\d\d?))?(?: months (?P<months>\d\d?))?(?::|$)(?P<words>.*)",
    re.IGNORECASE,
)
_WHOLE_SENTENCES = re.compile(r".*[.!?](?!\d)")


class RelativePrices:
    def __init__(
        self, listed: float, listing: str = "", known: Iterable[float | None] = (), domain: Domain = MARKETPLACE
    ) -> None:
        """Each of the `known` prices is what its own percentage stands for. Of two that round alike, the later is."""
        self._listed, self._listing, self._domain = listed, listing, domain
        self._known = {self.percent(price): price for price in (listed, *known) if price}

    def percent(self, price: float) -> int:
        return max(round(LISTED * price / self._listed), 1)

    def price(self, percent: float) -> float:
        """A known price, or else the roundest that has this percentage."""
        exact = percent * self._listed / LISTED
        rounded = (round(round(exact / step) * float(step), 2) for step in _STEPS)
        fitting = (price for price in rounded if price and self.percent(price) == percent)
        return self._known.get(round(percent) if percent % 1 == 0 else 0) or next(fitting, round(exact, 2))

    def to_percent(self, text: str) -> str:
        return self._convert(text, self._listed, lambda amount: self._domain.write(self.percent(amount)))

    def to_amounts(self, text: str) -> str:
        return self._convert(text, LISTED, lambda amount: self._domain.write(self.price(amount)))

    def _convert(self, text: str, listed: float, spell: Callable[[float], str]) -> str:
        mentions = mentions_in(text, listed, self._listing, self._domain)
        return rewrite(text, ((one, spell(one.value)) for one in mentions if one.value and one.is_price))


@dataclass(frozen=True)
class CompactAgent:
    ask: Ask
    prompt: SystemPrompt
    temperature: float = 0.7  # for a side without a schedule
    structured: bool = False  # whether the model is held to the format, up to the colon
    reads_amounts: ClassVar[bool] = False  # it knows prices only as shares of the listed one

    def __call__(self, view: View) -> Move | Rejection:
        return read_line(self.ask(attempt_address(view), self.request(view)), view)

    def request(self, view: View) -> Request:
        """A second try has only another seed. A small model makes nothing of a correction."""
        starts = _STARTS_WITH_TERMS if view.items or view.regime == "installment" else _STARTS
        temperature, chat = temperature_of(view, self.temperature), compact_chat(view, self.prompt)
        return Request(chat, temperature, move_seed(view), REPLY_TOKENS, starts=starts * self.structured)


def compact_chat(view: View, prompt: SystemPrompt) -> tuple[Message, ...]:
    """Without an emotion, each turn's chat goes on from the last. So a whole negotiation is one text to train on."""
    prices = _prices(view)
    chat: list[Message] = [("system", f"{prompt.text(_in_percent(view, prices), 'compact_')} {FORMAT}")]
    for turn in range(1, view.turn + 1):
        then = view.before(place := 2 * turn - (view.role == "buyer"))
        lines = [*(_listing(view, prices) if turn == 1 else ()), _heard(then, prices), _position(then, prices)]
        lines += [prompt.last_turn(then, "compact_"), view.instruction * (turn == view.turn)]
        chat.append(("user", "\n".join(filter(None, lines))))
        if turn < view.turn:
            chat.append(("assistant", write_line(view.moves[place], view)))
    return (*chat,)


def write_line(move: Move, view: View) -> str:
    if move.action == "pass":
        return NO_WORDS
    prices = _prices(view)
    terms = _terms(move, view, prices) if move.action == "offer" else ""
    return f"{f'{move.action} {terms}'.strip()}: {_words(move, prices)}".strip()


def read_line(reply: Reply, view: View) -> Move | Rejection:
    text = strip_reasoning(reply.text).strip()
    line, _, rest = text.partition("\n")
    if not (found := _REPLY.match(line.strip())):
        return Rejection(text[:1000], "the reply starts with none of offer N:, accept: and walk:")
    prices, words = _prices(view), one_line(found["words"])
    if reply.cut_off and not rest:  # half a sentence could end in half an amount
        words = whole[0] if (whole := _WHOLE_SENTENCES.match(words)) else ""
    price = prices.price(float(found["price"])) if found["price"] else None
    item = int(found["item"]) - 1 if found["item"] and view.items else None
    months = int(found["months"]) if found["months"] and view.regime == "installment" else 1
    return Move(prices.to_amounts(words), _ACTIONS[found["action"].lower()], price, item, months)


def _prices(view: View) -> RelativePrices:
    standing = (view.standing(role, view.item) for role in (OTHER[view.role], view.role))
    known = (view.target, view.limit, *(move.price for move in standing if move))
    return RelativePrices(view.price, f"{view.title} {view.description}", known, view.domain)


def _in_percent(view: View, prices: RelativePrices) -> View:
    """For the system prompt."""
    limit, target, their_limit, their_range = view.limit, view.target, view.their_limit, view.their_range
    return replace(
        view,
        price=LISTED,
        limit=prices.percent(limit),
        target=prices.percent(target),
        their_limit=their_limit and prices.percent(their_limit),
        their_range=their_range and (prices.percent(their_range[0]), prices.percent(their_range[1])),
    )


def _listing(view: View, prices: RelativePrices) -> list[str]:
    lines = [f"For sale: {prices.to_percent(one_line(view.title, TITLE_SHOWN))}"]
    for number, one in enumerate(view.items[1:], 2):
        price, limit = (view.domain.write(prices.percent(amount)) for amount in (one.price, one.limit))
        own = f"floor {limit}" if one.similarity is None else f"likeness {one.similarity:.2f}"
        lines.append(f"Item {number}: {one_line(one.title, TITLE_SHOWN)}, {price}, {own}")
    return [*lines, one_line(view.persona, MESSAGE_SHOWN)]


def _heard(view: View, prices: RelativePrices) -> str:
    """On one line and in quotation marks, so that it can't pass for the prices below it."""
    index = len(view.moves) - 1
    index -= role_at(index) == view.role
    return f'"{_words(view.moves[index], prices) or NO_WORDS}"' if index > 0 else ""


def _position(view: View, prices: RelativePrices) -> str:
    standing = {"You": view.standing(view.role, view.item), "They": view.standing(OTHER[view.role], view.item)}
    return " ".join(f"{who} {_terms(move, view, prices)}." for who, move in standing.items() if move)


def _terms(move: Move, view: View, prices: RelativePrices) -> str:
    item = f" item {(move.item or 0) + 1}" if view.items else ""
    return f"{prices.percent(move.price or 0)}{item}{f' months {move.months}' * (move.months > 1)}"


def _words(move: Move, prices: RelativePrices) -> str:
    return prices.to_percent(one_line(move.message, MESSAGE_SHOWN))
