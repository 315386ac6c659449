"""What code makes of a real seller's message. It is sure only of one that it understands whole, and that ends nothing.

Of any other it has a guess, which only orders the choices of a question. docs/results/benchmarks.md has the figures.
"""

import re
from dataclasses import dataclass
from typing import Literal

from evoemo.negotiation import Move
from evoemo.text import as_spoken
from evoemo.workflows.assist.clauses import clauses_of
from evoemo.workflows.assist.position import Position

# A message, as a letter for each clause's kind. "Fine" after a price or before "no lower" may be giving in.
_LETTERS = {"offer": "o", "amount": "b", "hold": "h", "refusal": "r", "closing": "c", "assent": "a", "question": "q"}
_LETTERS |= {"fact": "f", "extra": "f", "talk": "t", "greeting": "", "": "?"}
_NAMES_A_PRICE = re.compile("(?:[ahr]*b|[afhqr]*o)[fhoq]*c*[fhq]*")
_KEEPS_THE_PRICE = re.compile("[fr]*h[fhq]*|f*r[fr]*")
_AGREEMENT = re.compile(
    r"\b(?:deal|accept|agreed?|yours|your (?:offer|price)|fine|ok(?:ay)?|al?l ?right|works)\b", re.I
)
_REFUSAL = re.compile(r"\b(?:no|not|\w+n'?t|cannot|low|firm)\b|\?", re.IGNORECASE)
_LEAVING = re.compile(r"\b(?:sold|taken|gone|no longer|not (?:available|interested|selling)|bye|good luck)\b", re.I)
_CUT = re.compile(r"\b(?:off|less|discount|cheaper|by)\b", re.IGNORECASE)
_HALFWAY = re.compile(r"\b(?:split|half ?-?way|in the middle)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    action: Literal["offer", "accept", "walk"] = "offer"
    prices: tuple[float, ...] = ()  # that the seller may now be asking, the likeliest first; with none, the ask stays
    sure: bool = False


def read_message(message: str, at: Position) -> Reading:
    is_known = at.domain.is_english and at.domain.is_marketplace and not _LEAVING.search(message)
    return (is_known and _understand(message, at)) or _guess(as_spoken(message), at)


def _understand(message: str, at: Position) -> Reading | None:
    clauses = [(one.kind, one.amounts) for one in clauses_of(message, at)]
    kinds = "".join(_LETTERS[kind] for kind, _ in clauses)
    named = [amounts[0].value or 0 for kind, amounts in clauses if kind in ("offer", "amount")]
    if at.bid and not at.exceeds(at.ask, at.bid):
        return None
    if not at.bid and {*named} <= {at.ask} and re.fullmatch("[afqrthob]*", kinds):
        return None if {*kinds} == {"r"} else Reading(sure=True)  # a lone no may answer "Do you still have it?"
    if _NAMES_A_PRICE.fullmatch(kinds) and {*named} <= {at.ask, named[-1]}:
        return Reading("offer", (named[-1],) * (named[-1] != at.ask), sure=True)
    # While an offer waits for its answer, even a remark may be a yes.
    only_facts = {*kinds} == {"f"} and not at.bid_is_last
    return Reading(sure=True) if only_facts or _KEEPS_THE_PRICE.fullmatch(kinds) else None


def _guess(text: str, at: Position) -> Reading:
    prices: list[float] = []
    cuts = _CUT.search(text)
    for one in reversed(at.mentions_in(text)):
        if one.value and one.value < at.ask / 4 and cuts:
            prices.append(round(at.ask - at.domain.sign * one.value, 2))
        elif one.value:  # as in "I'd do 7.9", of a car
            scaled = (one.value * scale for scale in (1, 100, 1000))
            prices += [one.value] if one.is_price else filter(at.is_concession, scaled)
    if at.bid and _HALFWAY.search(text):
        prices.append(round((at.ask + at.bid) / 2, 2))
    news = sorted(dict.fromkeys(one for one in prices if one != at.ask), key=lambda one: not at.is_concession(one))
    if _LEAVING.search(text) and not any(map(at.is_concession, news)):
        return Reading("walk", (*news,))
    agrees = _AGREEMENT.search(text) or (at.bid_is_last and not _REFUSAL.search(text))
    if at.bid and ((agrees and {*prices} <= {at.bid}) or text.lower().startswith("deal")):
        return Reading("accept", (*(price for price in news if price != at.bid),))
    return Reading("offer", (*news,))


def weigh_ruling(ruling: Move, by_code: Reading, message: str, at: Position) -> Reading:
    """A model's reading stands if it ends nothing, and code finds its price in the message or neither finds any."""
    if ruling.action == "accept" or ruling.action == "walk":
        return Reading(ruling.action, by_code.prices)
    prices = () if ruling.price in (None, at.ask) else (ruling.price or 0,)
    is_guessed = prices and prices[0] in by_code.prices and at.is_concession(prices[0]) and at.mentions_in(message)
    if by_code.action == "offer" and (is_guessed or not (prices or by_code.prices)):
        return Reading("offer", prices, sure=True)
    return Reading(by_code.action, (*dict.fromkeys([*by_code.prices, *prices]),))
