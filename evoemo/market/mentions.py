"""The numbers and the amounts within a message."""

import re
import unicodedata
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
LEAST_SHARE = 0.25  # of the listed price; a bare number below it is hardly a price
_UNITS = (
    "years? yrs? months? mos? weeks? days? nights? hours? hrs? minutes? mins? times? miles? mi km mpg blocks? ft feet "
    "foot inch(?:es)? cm mm sq\\w* square lbs? pounds? kg gb tb gigs? speeds? bed(?:room)?s? br bath(?:room)?s? rooms? "
    "floors? stor(?:y|ies) doors? drawers? chairs? seats? pieces? packs? cars? tires? owners? people kids? cats? dogs? "
    "pets? other of am pm a\\.m p\\.m o'?clock percent"
)
_UNIT_AFTER = re.compile(rf"[ +-]{{0,2}}(?:(?:more|full) )?(?:(?:{_UNITS.replace(' ', '|')})\b|[%\"'°])", re.IGNORECASE)
_ENDING = re.compile(r"(?:obo|ono|ish|firm|cash)\b|(?![^\W\d])", re.IGNORECASE)  # any other letters make it a name
_NO_AMOUNT = re.compile(r"\b\d\d?:\d\d|\b\d\d?/\d\d?\b|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|#\d+|\b\d{3}-\d{4}\b")
_HOUR_BEFORE = re.compile(r"\b(?:at|after|before|until|till|between(?: \d\d? and)?) $", re.IGNORECASE)
_YEAR_BEFORE = re.compile(r"\b(?:in|since|from|a|my|this|the) $", re.IGNORECASE)
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "grand": 1000}
_WORD = f"(?:{'|'.join([*_VALUES, *_SCALES])})\\b"
_SPELLED = re.compile(
    rf"\b(?:(?:a|\d\d?(?:\.\d)?) (?=hundred|thousand|grand)|(?!grand)){_WORD}(?:(?:[ -]| and ){_WORD}){{0,6}}",
    re.IGNORECASE,
)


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


class Mention(NamedTuple):
    value: float | None  # None if it can't be read, like $9,9,0
    start: int
    end: int
    is_price: bool  # whether it is marked as money, or is of the size of the listed price
    doubtful: bool = False  # it is spelled out, or written as in another currency or language


def mentions_in(text: str, listed: float, listing: str = "", domain: Domain = MARKETPLACE) -> list[Mention]:
    """In the order of the text. A bare number that `listing` has too is taken for a year or a model."""
    plain = "".join(usual if len(usual := unicodedata.normalize("NFKC", sign)) == 1 else sign for sign in text)
    spelled = [*_spelled(plain, listed, listing, domain)] if domain.is_english else []
    blanked = [*_NO_AMOUNT.sub(lambda found: " " * len(found[0]), plain)]
    for one in spelled:
        blanked[one.start : one.end] = " " * (one.end - one.start)
    return sorted([*spelled, *_in_digits("".join(blanked), listed, listing, domain)], key=lambda one: one.start)


def _in_digits(text: str, listed: float, listing: str, domain: Domain) -> Iterator[Mention]:
    described = {number.value for number in numbers_in(listing, domain) if not number.is_money} - {listed}
    for number in numbers_in(text, domain):
        value, before = number.value, text[max(number.start - 20, 0) : number.start]
        if number.is_money or text.startswith(("$", "€", "£"), number.end):
            if not number.is_zero:
                yield Mention(value, number.start, number.end, True, number.is_foreign)
        elif value and not (before[-1:].isalpha() or _UNIT_AFTER.match(text, number.end)):
            is_hour = value <= 12 < listed / 2 and _HOUR_BEFORE.search(before)
            is_year = 1900 <= value <= 2040 and number.digits.isdigit() and _YEAR_BEFORE.search(before)
            if _ENDING.match(text, number.end) and not (is_hour or is_year):
                is_price = value >= LEAST_SHARE * listed and value not in described
                yield Mention(value, number.start, number.end, is_price)


def _spelled(text: str, listed: float, listing: str, domain: Domain) -> Iterator[Mention]:
    units = tuple(f" {word.casefold().removesuffix('s')}" for word in domain.notation.words)
    for found in _SPELLED.finditer(text):
        words, is_money = found[0].casefold(), text[found.end() : found.end() + 40].casefold().startswith(units)
        named = words.removeprefix("a ") in listing.casefold() or _UNIT_AFTER.match(text, found.end())
        value = _value_of(re.split("[ -]", words))
        if is_money or (not named and value >= 10):
            yield Mention(value, *found.span(), is_money or value >= LEAST_SHARE * listed, doubtful=True)


def _value_of(words: list[str]) -> float:
    total = part = 0.0
    for word in words:
        if scale := _SCALES.get(word):
            total, part = (total, (part or 1) * scale) if scale == 100 else (total + (part or 1) * scale, 0)
        elif value := _VALUES.get(word) or (word[0].isdigit() and float(word)):
            part = part * 100 + value if 0 < part < 20 and value >= 10 else part + value  # as in "one fifty"
    return total + part
