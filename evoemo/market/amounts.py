"""The numbers in a message, some of which are money."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evoemo.market.prices import read_price

_NUMBER = re.compile(
    r"(?P<sign>[$€£] ?)?(?P<digits>\d(?:[\d,.]{0,18}\d)?(?: ?k\b)?)(?P<unit> ?(?:dollars|bucks|usd))?", re.IGNORECASE
)


class Amount(NamedTuple):
    digits: str
    value: float | None  # None if it is no price, like 1,2,3 or 0
    is_money: bool  # whether it has a sign or a unit
    start: int
    end: int


def numbers_in(text: str) -> Iterator[Amount]:
    for found in _NUMBER.finditer(text):
        try:
            value = read_price(found["digits"], ".")
        except ValueError:
            value = None
        yield Amount(found["digits"], value, bool(found["sign"] or found["unit"]), *found.span())


def amounts_in(text: str, listing: str = "", *, bare: bool = True) -> Iterator[float]:
    """A bare number counts as money too, unless the listing has it, as it may a year or a size."""
    listed = {number.digits for number in numbers_in(listing)}
    for number in numbers_in(text):
        if number.value and (number.is_money or (bare and number.digits not in listed)):
            yield number.value
