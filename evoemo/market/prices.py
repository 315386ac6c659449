"""Prices as people and models write them, alone or within a message."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from price_parser import Price

MAX_PRICE = 1e12
_SIGN = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₪₫₺₴฿]|[A-Z]{3}|dollars?|euros?|pounds?|bucks|kr\.?|zł|Fr\.?)"
_PRICE = re.compile(
    rf"(?:{_SIGN} ?)?(?P<digits>[.,]?\d(?:[\d., '’]*\d)?)(?:[.,]-?)? ?(?P<thousands>k\b)? ?(?:{_SIGN} ?){{0,2}}"
    r"(?:(?:/|per |a ) ?(?:mo|month)\.?)? ?(?:obo|firm|each)?",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"\d+(\.\d+)?e\+?\d{1,2}", re.IGNORECASE)
_SHAPES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d+)?"),
}


class AmbiguousPrice(ValueError):
    """Such as 1.875, which is under two in London and nearly two thousand in Berlin."""


def decimal_mark(value: object) -> str | None:
    """The decimal mark that this price proves its writer to use, if it proves one."""
    match = _match(value) if isinstance(value, str) else None
    marks = _possible_marks(match["digits"]) if match else []
    return marks[0] if len(marks) == 1 else None


def read_price(value: object, mark: str | None = None) -> float:
    """A positive amount. `mark` is the decimal mark to assume where the text allows both."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        amount = value
    elif isinstance(value, str) and _EXPONENT.fullmatch(value.strip()):
        amount = float(value)
    elif isinstance(value, str) and (match := _match(value)) and (marks := _possible_marks(match["digits"])):
        digits = match["digits"]
        if len(marks) == 1:
            mark = marks[0]
        elif mark is None and "." in digits and not match["thousands"]:
            raise AmbiguousPrice(
                f"could be {digits.replace('.', '')} or {float(digits):.2f}. Write it as one of the two"
            )
        parsed = Price.fromstring(re.sub("[ '’]", "", digits), decimal_separator=mark or ".").amount or 0
        amount = float(parsed * (1000 if match["thousands"] else 1))
    else:
        raise ValueError("is not a price. Write one positive amount, such as 1875 or $1,875.00")
    if not 0.01 <= amount <= MAX_PRICE:
        raise ValueError(f"is not between 0.01 and {MAX_PRICE:,.0f}. Write a positive amount")
    return round(float(amount), 2)


def _match(text: str) -> re.Match[str] | None:
    return _PRICE.fullmatch(" ".join(unicodedata.normalize("NFKC", text).split())) if len(text) <= 60 else None


def _possible_marks(digits: str) -> list[str]:
    return [mark for mark, shape in _SHAPES.items() if shape.fullmatch(digits)]


def round_price(price: float, ask: float) -> float:
    """`price` as a person would round it when haggling over `ask`."""
    step = 50 if ask >= 5000 else 5 if ask >= 300 else 1 if ask >= 30 else 0.25 if ask >= 5 else 0.01
    return round(max(round(price / step), 1) * float(step), 2)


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
