"""The one reader of amounts. Cells, typed prices and messages all go through it."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from evoemo.domain import MARKETPLACE, Domain

if TYPE_CHECKING:
    from evoemo.domain.vocabulary import Vocabulary

MAX_PRICE = 1e12
LONGEST_WORD = 50
LETTER = r"[^\W\d_\u0e00-\u11ff\u1780-\u17ff\u2e80-\ud7ff]"  # of a script that has spaces between its words
GAP = " \t*_`\u200b"  # may stand within an amount: Markdown's emphasis and invisible marks too
_GAP = f"[{GAP}]{{0,5}}"
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_SPELLED = {word: value for value, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)}
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SHAPES = {
    mark: re.compile(
        rf"(\d*|(?!0)\d{{1,3}}([{group} ']\d{{3}})+|\d\d?([{group} ']\d\d)+[{group} ']\d{{3}})([{mark}]\d+)?"
    )
    for mark, group in (".,", ",.")
}
_BEFORE_UNIT = re.compile(rf"(?P<no_cents>[.,][-–—]{{1,2}}(?!\d))?{_GAP}")
_IS_LETTER = re.compile(LETTER).match
_INFLECTED = re.compile(rf"{LETTER}{{0,2}}(?!{LETTER})")  # as Tage is in Tagen
_ENDING = re.compile(rf"(?:obo|ono|ish|firm|cash|each|max)?(?!{LETTER})")
Doubt = Literal["", "spelled", "spaced", "mark", "abbreviated", "letters"]


class Amount(NamedTuple):
    """Its doubt, if it has one, is as in: ninety, $1 200, $1.150, 5m or $5abc."""

    value: float | None  # None if it can't be read, like 1,2,3
    unit: str  # the currency's code or the domain's unit, if it names one
    start: int
    end: int
    digits: str
    doubt: Doubt


def vocabulary(domain: Domain) -> "Vocabulary":
    from evoemo.domain.vocabulary import vocabulary_of  # Babel's data is loaded only once there is something to read

    return vocabulary_of(domain)


def decimal_marks(digits: str) -> list[str]:
    """Those with which they make a number."""
    return [mark for mark, shape in _SHAPES.items() if shape.fullmatch(digits)]


def _one_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True))) or '(?!)'})"


@cache
def _patterns(domain: Domain) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of a whole number, such as 1.15 million or 4万5000, and of each of its parts."""
    words = vocabulary(domain)
    closed = r"(?!\d)" if words.spaced else rf"(?![\d%]|{LETTER})"
    digits = rf"\d{{1,3}}(?:[ ']\d{{3}}{closed}){{1,4}}(?:[.,]\d+)?|\d(?:[\d.,\u200b]*\d)?|(?:^|(?<=[$€£]))[.,]\d+"
    small = rf"\b{_one_of(_SPELLED if domain.is_english else ())}\b"
    spelled, scale, leading = rf"{small}(?:[ -]{small}){{0,2}}", _one_of(words.scales), _one_of(words.leading_scales)
    # The b of "$80 b/c" is no billion.
    scales = rf"(?:(?! [a-jl-z](?:[-/'&\d]|\.\w)){_GAP}{scale}(?:(?!{LETTER})|(?<!{LETTER}))){{1,3}}"
    start = r"|\ba(?= (?:hundred|thousand|grand|[mb]illion))|\b(?=(?:hundred|thousand|million)\b)" * domain.is_english
    more = rf"(?:(?: ?(?:{digits})|(?: and)? {spelled}){scales}){{0,3}}"
    rest = rf"(?<=[a-z]{{4}})(?: and)? {spelled}|(?<=[\u2e80-\ud7ff])(?: (?=[\d,]{{4}}))?(?:{digits})"
    scaled = rf"(?<!{LETTER}){leading} ?(?:{digits})|(?:{digits}|{spelled}{start}){scales}{more}(?:{rest})?"
    return re.compile(f"{scaled}|{digits}|{spelled}"), re.compile(rf"({digits})|({small})|(^{leading}|{scale})")


def amounts_in(text: str, domain: Domain = MARKETPLACE, mark: str | None = None) -> Iterator[Amount]:
    """Every number, less sums of money where that is not what is negotiated. `mark` is a known decimal mark."""
    words, (whole, part), end = vocabulary(domain), _patterns(domain), 0
    plain = words.fold(text)
    while found := whole.search(plain, end):
        start, sign = _sign_before(text, plain, end, found.start(), words)
        end, unit = _unit_after(text, plain, found.end(), words, domain)
        end, code = _unit_after(text, plain, end, words, domain) if unit else (end, "")  # as in 100$ CAD
        units = [one for one in (code, unit, sign) if one]
        unit = next((one for one in units if one not in (domain.currency, "USD")), units[0] if units else "")
        parts = part.findall(found[0].replace(" and ", " ").removeprefix("a "))
        digits, value = parts[0][0].replace("\u200b", ""), _total(parts, mark or words.decimal_mark, words)
        doubt: Doubt = ""
        if len(parts) == 1 and not mark and words.decimal_mark in digits and len(decimal_marks(digits)) == 2:
            if (unit or domain.currency) not in words.thousandths:  # no other price has three decimals
                value, doubt = value and value * (1 if domain.unit else 1000), "mark"
        elif not digits and parts[0][2] not in words.leading_scales:
            doubt = "spelled"
        elif (value is None and len(parts) > 1) or not (_IS_LETTER(plain, end - 1) or _ENDING.match(plain, end)):
            doubt = "letters"
        elif not words.spaced and re.search("[ ']", digits):
            doubt = "spaced"
        elif not unit and domain.is_english and re.search("[^a-z][a-jl-z]$", found[0]):
            doubt = "abbreviated"
        if not domain.unit or unit in ("", domain.unit):
            read = round(float(value), 2) if value is not None and value <= MAX_PRICE else None
            yield Amount(read, unit, start, end, digits, doubt)


def _sign_before(text: str, plain: str, first: int, start: int, words: "Vocabulary") -> tuple[int, str]:
    stop = start - len(gap := plain[max(start - 5, first) : start]) + len(gap.rstrip(GAP))
    for at in range(max(stop - LONGEST_WORD, first), stop):
        sign = words.signs.get(plain[at:stop]) or words.signs.get(text[at:stop])
        if sign and not (at and _IS_LETTER(plain, at - 1) and _IS_LETTER(plain, at)):
            return at, sign
    return start, ""


def _unit_after(text: str, plain: str, end: int, words: "Vocabulary", domain: Domain) -> tuple[int, str]:
    gap = _BEFORE_UNIT.match(plain, end)
    assert gap
    for stop in range(min(gap.end() + LONGEST_WORD, len(plain)), at := gap.end(), -1):
        if unit := words.units.get(word := plain[at:stop]) or words.units.get(word := text[at:stop]):
            if word in words.signs and plain[stop : stop + 1].isdecimal():
                break  # it is the next number's
            if not (_IS_LETTER(plain, stop) and _IS_LETTER(plain, stop - 1)):
                return stop, unit
            if not domain.is_english and len(word) > 3 and (ending := _INFLECTED.match(plain, stop)):
                return ending.end(), unit
    return max(end, gap.end("no_cents")), ""


def _total(parts: list[tuple[str, str, str]], mark: str, words: "Vocabulary") -> Decimal | None:
    """Each part is digits, a spelled number or a scale word. A scale multiplies the smaller ones before it."""
    terms: list[tuple[Decimal, int]] = []  # each with its scale
    leads = parts[0][2] in words.leading_scales and len(parts) == 2
    for digits, small, word in parts[::-1] if leads else parts:
        if small:
            last = terms.pop()[0] if terms and terms[-1][1] == 1 else Decimal(0)
            terms.append((last * (100 if last < 20 <= 2 * _SPELLED[small] else 1) + _SPELLED[small], 1))  # one fifty
        elif word:
            if not (scale := (words.leading_scales if leads else words.scales).get(word)):
                return None
            under = sum(value for value, size in terms if size < scale) if terms else 1
            if not under or any(size == scale for _, size in terms):
                return None
            terms = [*(term for term in terms if term[1] > scale), (Decimal(under * scale), scale)]
        elif len(digits) < LONGEST_WORD and (marks := decimal_marks(digits := digits.replace("\u200b", ""))):
            point = mark if mark in marks else marks[0]
            terms.append((Decimal(re.sub(rf"[^\d{point}]", "", digits).replace(",", ".")), 1))
        else:
            return None
    # In speech, 4万5 is 45,000.
    return None if len(terms) > 1 and len(parts[-1][0]) == 1 else sum((value for value, _ in terms), Decimal(0))
