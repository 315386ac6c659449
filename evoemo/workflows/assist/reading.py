"""What code makes of a real seller's message. It is sure only of plain cases, and never that a negotiation has ended.

The patterns are model-written and English. docs/results/benchmarks.md says how often they are wrong.
"""

import re
from dataclasses import dataclass
from typing import Literal

from evoemo.market.mentions import Mention
from evoemo.negotiation import Move
from evoemo.workflows.assist.position import Position


@dataclass(frozen=True)
class Reading:
    action: Literal["offer", "accept", "walk"] = "offer"
    prices: tuple[float, ...] = ()  # that the seller may now be asking, the likeliest first; with none, the ask stays
    sure: bool = False


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


_NOT = r"(?:not|never|no way|can'?t|cannot|couldn'?t|won'?t|wouldn'?t|don'?t|doesn'?t|isn'?t|unable)"
_NEGATION = _any(_NOT)
_REFUSAL = _any(
    r"(?:too?|bit|little|tad|kinda|kind of|pretty|awfully|quite|rather|(?:that|offer)(?:'?s| is| seems)(?: \w+)?) low",
    rf"{_NOT} (?:\w+ ){{0,4}}(?:go|come down|do|take|accept|afford|sell) (?:that|it|this|so|any|lower|less|below)",
    rf"{_NOT} (?:\w+ ){{0,3}}(?:work|enough|possible|negotiable|budge|budging)",
    r"firm|no way|no can do|no thanks?|no deal|non-?negotiable|low-?ball\w*|too little|lower than (?:I|the|my)",
    r"insult\w*|^\W*no(?:pe)?\W*$",
)
_REFUSED_AMOUNT = re.compile(rf"\b{_NOT} (?:\w+ ){{1,5}}\$?\d\d", re.IGNORECASE)
_GIVING_IN = _any(r"your (?:offer|price)|but (?:\w+ ){0,3}(?:ok(?:ay)?|fine|al?l ?right|deal|I'?ll|I will|I can)")
_AGREEMENT = _any(
    r"(?<!no )(?<!great )(?<!good )(?<!real )deal|sold|(?:it'?s|is|they'?re|are) (?:all )?yours|you got it|you win",
    r"I(?:'?ll| will| can| could| would| guess I \w+)? (?:accept|agree|take (?:it|that)|do (?:it|that))|agreed",
    r"(?:that|it)(?:'ll| will| would| should| can)? works?|works for me|let'?s do|sounds (?:good|great|fair|fine)",
)
_YIELDING = _any(r"but|though|however|anyway|ok(?:ay)?|fine|al?l ?right|yes|yeah|sure|guess|suppose")
_LEAVING = _any(
    r"(?:already|just|been|is|it'?s|was|I) sold|sold (?:it|already)|no longer (?:available|for sale|selling)",
    rf"{_NOT} (?:interested|available|selling|for sale)|(?:it'?s|is) gone|good ?bye|(?:good|best of) luck|no deal",
    r"(?:an)?other buyer|elsewhere|(?:I'?ll|to|gonna) pass|we'?re done|forget it",
    r"thanks? (?:you )?(?:anyway|for your time)",
    rf"{_NOT} (?:\w+ ){{0,5}}(?:a deal|an agreement|work out)",
)
_HALFWAY = _any(r"split|half ?-?way|in the middle")
_BY_RULE = _any(
    r"\d+ ?(?:%|percent) (?:off|discount|less)|(?:off|by|down) \d+ ?(?:%|percent)|half (?:off|price|of)"
)  # a price that is to be worked out
# What makes an amount something else than the ask, by the words of its clause before and after it.
_PAST = _any(
    r"paid|payed|bought|purchased|spent|costs?|retails?|worth|valued?|originally|msrp|was|were|got (?:it|this|them)",
    r"(?:go|goes|going|sells?) for|brand new|new (?:ones?|is|are|it'?s)",
    r"offered|offers? (?:of|for)|some(?:one|body)|(?:an)?other (?:buyer|guy|person|people)s?",
)
_PAST_AFTER = re.compile(r" (?:dollars? )?(?:brand |when )?(?:new|value|worth|retail|originally)\b", re.IGNORECASE)
_CUT = _any(r"(?:by|off|discount of) $")
_CUT_AFTER = re.compile(r" ?(?:dollars? |bucks )?(?:off|less|discount|cheaper|lower)\b", re.IGNORECASE)
_EXTRA = _any(r"extra|additional|another|plus|add|deposit|fees?|each|apiece|or")
_EXTRA_AFTER = re.compile(r" ?(?:dollars? |bucks )?(?:more|extra|\w* ?(?:deposit|fee)|each|a ?piece)\b", re.IGNORECASE)
_FLOOR = _any(r"(?:less|lower|below|under|beneath|past)(?: \w+){0,4} $")
_CLAUSE_END = re.compile(r"[.!?;,](?!\d)|\n| - |\b(?:but|so|and|however)\b", re.IGNORECASE)


def read_message(message: str, at: Position) -> Reading:
    text = message.replace("’", "'")
    mentions = at.mentions_in(text)
    prices: list[float] = []
    if not (at.domain.is_english and at.domain.is_marketplace):
        return _by_amounts(mentions, at)
    doubtful = bool(_BY_RULE.search(text))
    for mention in mentions:
        meant, is_plain = _meaning(mention, text, at)
        prices += [meant] if meant else []
        doubtful |= not is_plain
    news = [*dict.fromkeys(price for price in reversed(prices) if price != at.ask)]
    if not news and at.bid and _HALFWAY.search(text):
        news, doubtful = [round((at.ask + at.bid) / 2, 2)], True
    news.sort(key=lambda price: not at.is_concession(price))
    if _LEAVING.search(text) and not news:
        return Reading("walk")
    if news == [at.bid] or (not news and not doubtful and _may_accept(text, at, names_ask=bool(prices))):
        return Reading("accept")
    return Reading("offer", (*news,), not doubtful and len(news) <= 1 and all(map(at.is_concession, news)))


def _by_amounts(mentions: list[Mention], at: Position) -> Reading:
    """Where our patterns can't tell what the words make of an amount, each is only a guess. The last comes first."""
    named = dict.fromkeys(one.value for one in reversed(mentions) if one.value and one.is_price)
    news = sorted((price for price in named if price != at.ask), key=lambda price: not at.is_concession(price))
    return Reading("offer", (*news,))


def weigh_ruling(ruling: Move, by_code: Reading, at: Position) -> Reading:
    """A model's reading stands where it is plausible, and code has found nothing against it."""
    if ruling.action == "accept" or ruling.action == "walk":
        return Reading(ruling.action, by_code.prices)
    prices = () if ruling.price in (None, at.ask) else (ruling.price or 0,)
    agrees = prices == by_code.prices or not (by_code.sure or (by_code.prices and ruling.price not in by_code.prices))
    if agrees and all(map(at.is_concession, prices)):
        return Reading("offer", prices, sure=True)
    return Reading("offer", (*dict.fromkeys([*prices, *by_code.prices]),))


def _meaning(mention: Mention, text: str, at: Position) -> tuple[float | None, bool]:
    """The price that an amount may put forward, and whether that reading of it is plain."""
    value = mention.value
    before = _CLAUSE_END.split(text[max(mention.start - 100, 0) : mention.start])[-1]
    after = _CLAUSE_END.split(text[mention.end : mention.end + 100])[0]
    if value is None:
        return None, False
    if (_CUT.search(before) or _CUT_AFTER.match(after)) and value < at.ask:
        return round(at.ask - value, 2), False
    if not mention.is_price:  # in thousands or hundreds, as in "I'd do 7.9"?
        scaled = next((value * scale for scale in (1, 1000, 100) if at.is_concession(value * scale)), None)
        return scaled, not scaled and value != at.bid
    if value == at.ask:
        return value, True
    if _PAST.search(before) or _PAST_AFTER.match(after) or value == at.listed:
        return (None, True) if value > at.ask else (value, False)
    if (_NEGATION.search(before) and not _FLOOR.search(before)) or _REFUSAL.search(after.replace("firm", "")):
        return (None, True) if value <= (at.bid or 0) else (value, False)
    return value, not (mention.doubtful or _EXTRA.search(before) or _EXTRA_AFTER.match(after))


def _may_accept(text: str, at: Position, *, names_ask: bool) -> bool:
    """Of a message with no new price. Agreement has countless wordings, so after an offer only a refusal is plain."""
    if not at.bid:
        return False
    if at.bid >= at.ask:
        return True
    if names_ask:
        return bool(_GIVING_IN.search(text))
    if not at.bid_is_last:
        return bool(_AGREEMENT.search(text))
    refusals = [*_REFUSAL.finditer(text), *_REFUSED_AMOUNT.finditer(text)]
    last = max((found.end() for found in refusals), default=None)
    return last is None or bool(_AGREEMENT.search(text) or _YIELDING.search(text, last))
