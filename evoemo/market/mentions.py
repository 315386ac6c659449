"""Which of a message's amounts may be prices, by their size and the words beside them. Those words are English."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evoemo.domain import MARKETPLACE, Domain
from evoemo.market.amounts import LETTER, Amount, amounts_in

LEAST_SHARE, MOST_TIMES = 0.25, 10  # of the listed price; a bare number outside them is hardly a price
MEASURES = (
    "years?|yrs?|months?|mos?|weeks?|days?|nights?|hours?|hrs?|minutes?|mins?|times?|miles?|mi|km|mpg|blocks?|ft|feet|"
    r"foot|inch(?:es)?|cm|mm|sq\w*|square|lbs?|kg|gb|tb|gigs?|speeds?|bed(?:room)?s?|br|bath(?:room)?s?|rooms?|floors?|"
    r"stor(?:y|ies)|doors?|drawers?|chairs?|seats?|pieces?|packs?|cars?|tires?|owners?|people|kids?|cats?|dogs?|pets?|"
    r"am|pm|a\.m|p\.m|o'?clock"
)
_MEASURE = re.compile(rf"[ +-]{{0,2}}(?:more |full )?(?:(?:{MEASURES}|pounds?|other|of|percent)\b|[%\"'’°])", re.I)
_NO_AMOUNT = re.compile(r"\b\d\d?:\d\d|\b\d\d?/\d\d?\b|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|#\d+|\b\d{3}-\d{4}\b")
_HOUR_BEFORE = re.compile(r"\b(?:at|after|before|until|till|between(?: \d\d? and)?) $", re.IGNORECASE)
_YEAR_BEFORE = re.compile(r"\b(?:in|since|from|a|my|this|the) $", re.IGNORECASE)


class Mention(NamedTuple):
    value: float | None  # None if it can't be read, like $9,9,0
    start: int
    end: int
    is_price: bool  # whether it is marked as money, or is of the size of the listed price
    doubtful: bool  # as the reader has it, or in another currency


def marked_in(text: str, domain: Domain = MARKETPLACE) -> list[float]:
    """The amounts that plainly name the domain's currency or unit."""
    own = domain.unit or domain.currency
    return [one.value for one in amounts_in(text, domain) if one.value and one.unit == own and not one.doubt]


def mentions_in(text: str, listed: float, listing: str = "", domain: Domain = MARKETPLACE) -> list[Mention]:
    """In the order of the text. A bare number that `listing` has too is taken for a year or a model."""
    return [*_mentions(_NO_AMOUNT.sub(lambda found: "\n" * len(found[0]), text), listed, listing, domain)]


def rewrite(text: str, changes: Iterable[tuple[Amount | Mention, str]]) -> str:
    """With new words in the place of some of its amounts, which are given in the order of the text."""
    for one, words in reversed([*changes]):
        text = text[: one.start] + words + text[one.end :]
    return text


def _mentions(text: str, listed: float, listing: str, domain: Domain) -> Iterator[Mention]:
    described = None
    for value, unit, start, end, digits, doubt in amounts_in(text, domain):
        before = text[max(start - 20, 0) : start]
        if unit or (value is None and doubt):
            if value != 0 and not (not unit and _MEASURE.match(text, end)):
                yield Mention(value, start, end, True, bool(doubt) or unit not in (domain.unit, domain.currency))
        elif value and doubt != "letters" and not (re.match(LETTER, before[-1:]) or _MEASURE.match(text, end)):
            is_hour = value <= 12 < listed / 2 and _HOUR_BEFORE.search(before)
            is_year = 1900 <= value <= 2040 and digits.isdigit() and _YEAR_BEFORE.search(before)
            is_word = doubt == "spelled" and (value < 10 or _is_name(text, start, end, listing))
            if not (is_hour or is_year or is_word or (doubt == "abbreviated" and value > MOST_TIMES * listed)):
                if described is None:
                    described = {one.value for one in amounts_in(listing, domain) if not one.unit} - {listed}
                is_price = value >= LEAST_SHARE * listed and value not in described
                yield Mention(value, start, end, is_price, doubt not in ("", "abbreviated"))


def _is_name(text: str, start: int, end: int, listing: str) -> bool:
    """As in a grand piano."""
    noun = re.match(r" \w+", text[end : end + 30])
    return bool(noun and f"{text[start:end]}{noun[0]}".lower().removeprefix("a ") in listing.lower())
