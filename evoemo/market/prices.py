"""Prices as people and models write them, alone or within a message."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from price_parser.parser import CURRENCY_CODES  # type: ignore[attr-defined]

MAX_PRICE = 1e12
_SIGN = (
    rf"(?:(?:US|CA|AU|NZ|HK|SG|MX|NT|AR|[ACRS])?\$|(?:CN|JP)?¥|[€£₹₩₽₪₫₺₴฿]|{'|'.join(CURRENCY_CODES)}"
    r"|dollars?|euros?|pounds?|bucks|kr\.?|zł|S?Fr\.?|NIS|Rs\.?)"
)
_PRICE = re.compile(
    rf"(?:{_SIGN} ?)?(?P<digits>[.,]?\d(?:[\d., '’]*\d)?)(?:[.,]-?)? ?(?P<thousands>k\b)? ?(?:{_SIGN} ?){{0,2}}"
    r"(?:(?:/|per |a ) ?(?:mo|month)\.?)? ?(?:obo|ono|neg|net|firm|each)?",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"\$?(\d{1,12}(?:\.\d\d?)?|[1-9]\d{0,2}(?:,\d{3}){1,3}\.\d\d)", re.ASCII)
_BLANK = re.compile(r"#?n/?a|none|null|nan|[$€£]?\s*[-–—]*\s*[$€£]?", re.IGNORECASE)  # accounts write zero as $-
_ENGLISH = re.compile(r"[$£]|USD|GBP|dollar", re.IGNORECASE)
_EXPONENT = re.compile(r"\d+(\.\d+)?e\+?\d{1,2}", re.IGNORECASE)
_SHAPES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d+)?"),
}


class AmbiguousPrice(ValueError):
    """Such as 1.875, which is under two in London and nearly two thousand in Berlin."""


def is_blank(value: object) -> bool:
    return value is None or bool(_BLANK.fullmatch(str(value).strip()[:60]))


def plain_prices(values: Iterable[object]) -> dict[str, float]:
    """Those like 120 or $1,875.00, which mean the same in any file. It is a quick way through most of a large one."""
    found = (_PLAIN.fullmatch(value) for value in values if isinstance(value, str))
    return {one[0]: amount for one in found if one and (amount := float(one[1].replace(",", "")))}


def decimal_mark(value: object) -> str | None:
    """The decimal mark that this price proves its writer to use, if it proves one."""
    match = _match(value) if isinstance(value, str) else None
    marks = _possible_marks(match["digits"]) if match else []
    return marks[0] if len(marks) == 1 else None


def read_price(value: object, mark: str | None = None, *, wary: bool = False) -> float:
    """A positive amount. `mark` is the decimal mark to assume where the text allows both.

    Without one, 1,875 is read in the English way, unless a € follows it or there is other cause to be `wary`.
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        amount = value
    elif isinstance(value, str) and _EXPONENT.fullmatch(value.strip()):
        amount = float(value)
    elif isinstance(value, str) and (match := _match(value)) and (marks := _possible_marks(match["digits"])):
        digits = re.sub("[ '’]", "", match["digits"])
        doubted = ",." if value.rstrip().endswith("€") or (wary and not _ENGLISH.search(value)) else "."
        if len(marks) == 1:
            mark = marks[0]
        elif mark is None and set(doubted) & set(digits) and not match["thousands"]:
            large, small = _number(digits, ""), _number(digits.replace(",", "."), ".")
            raise AmbiguousPrice(f"could be {large} or {small:.2f}. Write it as one of the two")
        amount = float(_number(digits, mark or ".") * (1000 if match["thousands"] else 1))
    else:
        raise ValueError("is not a price. Write one positive amount, such as 1875 or $1,875.00")
    if not 0.01 <= amount <= MAX_PRICE:
        raise ValueError(f"is not between 0.01 and {MAX_PRICE:,.0f}. Write a positive amount")
    return round(float(amount), 2)


def _number(digits: str, mark: str) -> Decimal:
    return Decimal("".join("." if sign == mark else sign for sign in digits if sign == mark or sign not in ".,"))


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
