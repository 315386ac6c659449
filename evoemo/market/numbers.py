"""The numbers within a message, read in the domain's notation."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from evoemo.domain import MARKETPLACE, Domain
from evoemo.domain.notation import Notation
from evoemo.market.prices import read_price

_SIGNS = ("$", "€", "£")  # are money in any domain
_DIGITS = r"\d(?:[\d,.]{0,18}\d)?"
_SPACED = r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}){1,3}(?:[.,]\d\d?)?(?!\d)"  # as in 1 250,50
_ONE_MARK = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class Amount(NamedTuple):
    digits: str
    value: float | None  # None if it is no price, like 1,2,3 or 0
    is_money: bool  # whether it has a sign or a unit
    start: int
    end: int
    is_foreign: bool = False  # in another currency, or with another language's mark between its thousands

    @property
    def is_zero(self) -> bool:
        return not self.digits.strip("0.,")


@cache
def _pattern(notation: Notation, english: bool) -> re.Pattern[str]:
    signs = "|".join(rf"\b{re.escape(s)}" if s[0].isalpha() else re.escape(s) for s in (*notation.signs, *_SIGNS))
    after = "|".join(re.escape(sign) for sign in (*notation.signs, *_SIGNS))
    words = "|".join(map(re.escape, notation.words))
    ending = "" if english else r"[^\W\d]{0,2}"  # as in Tagen
    unit = rf"(?:{words}){ending}(?![^\W\d])|(?:{after})(?![^\W\d]|\s?\d)"
    digits = f"{_SPACED}|{_DIGITS}" if notation.spaced else _DIGITS
    return re.compile(
        rf"(?:(?P<sign>{signs})\s?)?(?P<digits>(?:{digits})(?: ?k\b)?)(?:[^\S\n]?(?P<unit>{unit}))?", re.IGNORECASE
    )


def numbers_in(text: str, domain: Domain = MARKETPLACE) -> Iterator[Amount]:
    """Where what is negotiated is no money, a sum of money is left out."""
    notation = domain.notation
    for found in _pattern(notation, domain.is_english).finditer(text):
        digits, marks, mark = found["digits"], {found["sign"], found["unit"]} - {None}, notation.decimal_mark
        other_sign = any(sign in _SIGNS and not any(sign in own for own in notation.signs) for sign in marks)
        if other_sign and domain.unit:
            continue
        # No price has three decimals, so in $1.150 the point must stand between thousands.
        other_mark = bool(marks and not domain.unit and (one := _ONE_MARK.fullmatch(digits)) and one[1] == mark)
        try:
            value = read_price(digits.replace(mark, "") if other_mark else digits, mark)
        except ValueError:
            value = None
        yield Amount(digits, value, bool(marks), *found.span(), other_sign or other_mark)


def amounts_in(text: str, listing: str = "", *, bare: bool = True, domain: Domain = MARKETPLACE) -> Iterator[float]:
    """A bare number counts as money too, unless the listing has it, as it may a year or a size."""
    listed = {number.digits for number in numbers_in(listing, domain)}
    for number in numbers_in(text, domain):
        if number.value and (number.is_money or (bare and number.digits not in listed)):
            yield number.value
