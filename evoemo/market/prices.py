"""Prices as people and models write them, each by itself."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache

from price_parser.parser import CURRENCY_CODES  # type: ignore[attr-defined]

from evoemo.domain import MARKETPLACE, Domain
from evoemo.domain.notation import Notation
from evoemo.text import with_article

MAX_PRICE = 1e12
MOST_CHARACTERS = 60
_CURRENCIES = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₪": "ILS", "₺": "TRY", "zł": "PLN"}
_CURRENCY = re.compile("|".join([*_CURRENCIES, *CURRENCY_CODES]))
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
    return value is None or bool(_BLANK.fullmatch(str(value).strip()[:MOST_CHARACTERS]))


def plain_prices(values: Iterable[object]) -> dict[str, float]:
    """Those like 120 or $1,875.00, which mean the same in any file. It is a quick way through most of a large one."""
    found = (_PLAIN.fullmatch(value) for value in values if isinstance(value, str))
    return {one[0]: amount for one in found if one and (amount := float(one[1].replace(",", "")))}


def decimal_mark(value: object) -> str | None:
    """The decimal mark that this price proves its writer to use, if it proves one."""
    match = _match(value) if isinstance(value, str) else None
    marks = _possible_marks(match["digits"]) if match else []
    return marks[0] if len(marks) == 1 else None


def read_price(value: object, mark: str | None = None, *, wary: bool = False, domain: Domain = MARKETPLACE) -> float:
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
        noun, example = with_article(domain.terms.price), domain.write(1875)
        raise ValueError(f"is not {noun}. Write one positive amount, such as 1875 or {example}")
    if not 0.01 <= amount <= MAX_PRICE:
        raise ValueError(f"is not between 0.01 and {MAX_PRICE:,.0f}. Write a positive amount")
    return round(float(amount), 2)


def _number(digits: str, mark: str) -> Decimal:
    return Decimal("".join("." if sign == mark else sign for sign in digits if sign == mark or sign not in ".,"))


def _match(text: str) -> re.Match[str] | None:
    return (
        _PRICE.fullmatch(" ".join(unicodedata.normalize("NFKC", text).split()))
        if len(text) <= MOST_CHARACTERS
        else None
    )


def _possible_marks(digits: str) -> list[str]:
    return [mark for mark, shape in _SHAPES.items() if shape.fullmatch(digits)]


def read_amount(value: object, domain: Domain) -> float:
    """Like `read_price`, for one amount that a person or a model gives in the domain's unit and language."""
    if not isinstance(value, str):
        return read_price(value, domain=domain)
    in_commas = domain.notation.decimal_mark == ","
    mark = "," if in_commas and "." in value else None
    return read_price(without_unit(value, domain), mark, wary=in_commas, domain=domain)


def without_unit(text: str, domain: Domain) -> str:
    """`read_price` knows the common signs of money, and no others."""
    if len(text) > MOST_CHARACTERS or (not domain.unit and _match(text)):
        return text
    return _unit_pattern(domain.notation).sub("", text).strip()


@cache
def _unit_pattern(notation: Notation) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted((*notation.signs, *notation.words), key=len, reverse=True))), re.I)


def currency_of(text: str, domain: Domain) -> str | None:
    """The currency that a price's sign or code names. A dollar is the domain's own, if that has one."""
    if found := _CURRENCY.search(text[:MOST_CHARACTERS]):
        return _CURRENCIES.get(found[0], found[0])
    if "$" not in text:
        return None
    return domain.currency if any("$" in sign for sign in domain.notation.signs) else "USD"
