"""A text that is one price and nothing else: a cell, or a field that a person or a model has filled."""

import re
from collections.abc import Iterable

from evoemo.domain import MARKETPLACE, Domain
from evoemo.market.amounts import GAP, MAX_PRICE, Amount, amounts_in
from evoemo.text import with_article

MOST_CHARACTERS = 60
_PLAIN = re.compile(r"\$?(\d{1,12}(?:\.\d\d?)?|[1-9]\d{0,2}(?:,\d{3}){1,3}\.\d\d)", re.ASCII)
_BLANK = re.compile(r"#?n/?a|none|null|nan|[$€£]?\s*[-–—]*\s*[$€£]?", re.IGNORECASE)  # accounts write zero as $-
_EXPONENT = re.compile(r"\d+(\.\d+)?e\+?\d{1,2}", re.IGNORECASE)
_PERIODS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year", "a": "year"}
_PERIOD = r"(?:/|\bper |\ban? ) ?(h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|annum)\b"
_PERIOD += r"|\b(hourly|daily|weekly|monthly|yearly|annual(?:ly)?)\b"
_AFTER = re.compile(rf"[.,]? ?(?:(?:{_PERIOD})\.?)? ?(?:obo|ono|neg|net|firm|each)?", re.IGNORECASE)


def is_blank(value: object) -> bool:
    return value is None or bool(_BLANK.fullmatch(str(value).strip()[:MOST_CHARACTERS]))


def plain_prices(values: Iterable[object]) -> dict[str, float]:
    """Those like 120 or $1,875.00, which mean the same in any file. It is a quick way through most of a large one."""
    found = (_PLAIN.fullmatch(value) for value in values if isinstance(value, str))
    return {one[0]: amount for one in found if one and (amount := float(one[1].replace(",", "")))}


def sole_amount(value: object, domain: Domain, mark: str | None = None) -> Amount | None:
    if not isinstance(value, str) or len(value) > MOST_CHARACTERS:
        return None
    text = " ".join(value.split())
    one = next(amounts_in(text, domain, mark), None)
    if not one or one.doubt in ("spelled", "letters") or (one.doubt == "abbreviated" and "M" not in text):
        return None
    before, after = (part.strip(f"{GAP}\u200e\u200f\u061c") for part in (text[: one.start], text[one.end :]))
    return one if not before and _AFTER.fullmatch(after) else None


def read_amount(value: object, domain: Domain = MARKETPLACE, mark: str | None = None, *, wary: bool = False) -> float:
    """A positive amount. `mark` is the decimal mark, if that is known.

    Otherwise 1,875 is read as the domain's language reads it, unless there is cause to be `wary`, as a € after it is.
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        amount = value
    elif isinstance(value, str) and _EXPONENT.fullmatch(value.strip()):
        amount = float(value)
    elif (one := sole_amount(value, domain, mark)) and one.value is not None:
        amount, text = one.value, str(value).strip()
        _check_period(text, domain)
        wary = wary or (domain.language == "en" and text.endswith("€"))
        is_english = "," in one.digits and one.unit in ("USD", "GBP") and not text.endswith(("$", "£"))
        if re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", one.digits) and not (mark or is_english):
            large = int(re.sub("[.,]", "", one.digits))
            if one.doubt == "mark" or (wary and amount == large):
                raise ValueError(f"could be {large} or {large / 1000:.2f}. Write it as one of the two")
    else:
        noun, example = with_article(domain.terms.price), domain.write(1875)
        raise ValueError(f"is not {noun}. Write one positive amount, such as 1875 or {example}")
    if not 0.01 <= amount <= MAX_PRICE:
        raise ValueError(f"is not between 0.01 and {MAX_PRICE:,.0f}. Write a positive amount")
    return round(float(amount), 2)


def period_in(text: str) -> str:
    found = re.search(_PERIOD, text, re.IGNORECASE)
    return _PERIODS.get((found[1] or found[2])[0].lower(), "") if found else ""


def _check_period(text: str, domain: Domain) -> None:
    """A marketplace lists homes by their monthly rent."""
    own = "month" if domain.is_marketplace else period_in(domain.quantity)
    if (period := period_in(text)) and period != own:
        raise ValueError(f"is per {period}, and nothing is converted. Write the {domain.quantity} without a period")
