"""The marks and words with which a domain's amounts may be written, from Babel's data."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_precision, get_territory_currencies

from evoemo.domain.domain import Domain
from evoemo.domain.notation import locale_of

# Their signs and scale words are known in any language. Loading every locale would take over a second.
_WIDELY_READ = "en-US en-GB en-IN en-PK hi-IN ja-JP zh-CN yue-HK ko-KR ar-SA he-IL fa-IR ru-RU pl-PL nb-NO tr-TR de-CH"
_WIDELY_READ += " es-MX fr-FR pt-BR"
_NOT_IN_BABEL = {"fr": "CHF", "sfr": "CHF", "nis": "ILS", "c$": "CAD", "s$": "SGD", "quid": "GBP"}
INVISIBLE = "\u200b"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Its words are folded, but for currencies' codes that are words too, such as CUP, which count only in capitals."""

    decimal_mark: str
    spaced: bool  # whether a space or an apostrophe usually stands between thousands
    in_pairs: bool  # whether it groups all digits by twos
    marks: dict[int, str]  # those of other scripts, as ours
    signs: dict[str, str]  # the unit or currency of each word that may stand before a number
    units: dict[str, str]  # and of each that may stand after one
    scales: dict[str, int | None]  # None for another language's, which may mean something else here, as mil does
    leading_scales: dict[str, int]
    thousandths: frozenset[str]  # the currencies that have three decimals

    def fold(self, text: str) -> str:
        """In small letters of the usual width and with our marks, each in its own place."""
        plain = text.lower() if text.isascii() else _fold(text).translate(self.marks)
        return re.sub(r"(?<=\d) (?=\d\d\b)", INVISIBLE, plain) if self.in_pairs else plain


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "Cf":
        return INVISIBLE
    usual = "'" if character in "’\uff0c" else unicodedata.normalize("NFKC", character).lower()
    return usual if len(usual) == 1 and (character.isdecimal() or not usual.isdecimal()) else character


def _fold(text: str) -> str:
    return "".join(map(_fold_character, text))


def _key(word: str) -> str:
    return _fold(word).strip(f" {INVISIBLE}")


def _is_latin(word: str) -> bool:
    return word[0] < "\u0370"


@cache
def vocabulary_of(domain: Domain) -> Vocabulary:
    own, others = locale_of(domain.language), [*map(locale_of, _WIDELY_READ.split())]
    usual = own.number_symbols["latn"]
    mark = "," if usual["decimal"] == "," else "."
    symbols = [one for locale in (*others, own) for one in locale.number_symbols.values()]
    marks = {one.get(kind, " "): ours for one in symbols for kind, ours in (("group", "'"), ("decimal", mark))}
    signs, names = _currencies(domain, own, others)
    if domain.unit:
        written = (re.sub(r"\d", "", domain.write(count)) for count in (1, 2, 3, 5, 11, 100, 0.5))
        words = dict.fromkeys(map(_key, (domain.unit, domain.unit.removesuffix("s"), *written)), domain.unit)
        signs, names = signs | ({} if domain.is_english else words), names | words
    scales: dict[str, int | None] = {}
    for locale in sorted(others, key=lambda one: one.language == "en"):
        for _, word, size in _scales(locale):
            if locale.language == "en" or not _is_latin(word):
                scales[word] = size
            elif len(word) > 2 and word != "bin":  # a thousand in Turkish
                scales[word] = None
    scales = {word: size for word, size in scales.items() if word not in signs}
    scales |= {f"{word}s": size for word, size in scales.items() if size and word.isascii() and len(word) > 3}
    scales |= {"hundred": 100, "grand": 1000} if domain.is_english else {}
    sizes: dict[str, int | None] = {}
    for leads, word, size in _scales(own):
        if not leads:  # in a few locales, one word has two sizes
            sizes[word] = size if sizes.get(word, size) == size else None
    return Vocabulary(
        decimal_mark=mark,
        spaced=usual["group"] != ",",
        in_pairs=own.decimal_formats[None].grouping == (2, 2),
        marks={ord(theirs): ours for theirs, ours in marks.items() if _fold(theirs) not in " .,"},
        signs=signs,
        units=signs | names,
        scales=scales | sizes,
        leading_scales={word: size for leads, word, size in _scales(own) if leads},
        thousandths=frozenset(code for code in signs.values() if get_currency_precision(code) == 3),
    )


def _scales(locale: Locale) -> Iterator[tuple[bool, str, int]]:
    """Whether each stands before its number, the word, and what it multiplies by."""
    for plurals in (*locale.compact_decimal_formats.values(), *locale.compact_currency_formats.values()):
        for size, form in (pair for forms in plurals.values() for pair in forms.items()):
            if found := re.fullmatch(r"([^0]*)(0+)([^0]*)", re.sub("['¤]|;.*", "", form.pattern)):
                before, after = _key(found[1]), _key(found[3])
                for word in {before or after, (before or after).rstrip(".")} if bool(before) != bool(after) else ():
                    yield bool(before), word, int(size) // 10 ** (len(found[2]) - 1)


def _currencies(domain: Domain, own: Locale, others: list[Locale]) -> tuple[dict[str, str], dict[str, str]]:
    """The signs, and the names. One that several currencies share is the domain's own, if it may be."""
    english, currency = others[0], domain.currency
    homes = {code: place for place in sorted(english.territories) for code in get_territory_currencies(place)}
    signs = {f"{code[:2]}$": code for code in homes if "dollar" in get_currency_name(code, 1, "en")} | _NOT_IN_BABEL
    names = {"bucks": "USD"}
    for locale in reversed(others):
        local = get_territory_currencies(locale.territory or "")[0]
        for code, sign in locale.currency_symbols.items():
            if code in homes and (not re.fullmatch("[A-Za-z. ]+", sign) or code == local != sign):
                signs[sign] = code
        # English has other uses for won, real and pound.
        names |= {word: local for word in _names(local, english, 2) if word not in ("won", "pounds")}
        names |= {word: local for word in _names(local, locale, 1, 2, 5) if not _is_latin(word)}
    signs |= {code: code for code, sign in english.currency_symbols.items() if code != sign} | {"CHF": "CHF"}
    names |= {"dollar": "USD", "euro": "EUR"}
    locales = [own, english]
    with suppress(KeyError, UnknownLocaleError):
        locales.append(Locale.parse(get_global("likely_subtags")[f"und_{homes[currency]}"]))
    ours = [currency, *(locale.currency_symbols.get(currency, currency) for locale in locales)]
    ours += ["$"] * any("$" in sign for sign in ours)
    names |= dict.fromkeys([*_names(currency, english, 1, 2), *_names(currency, own, 1, 2, 3, 5, 11, 1.5)], currency)
    names |= {"bucks": names["dollars"]}
    usual = [*signs.items(), *((sign, currency) for sign in ours)]
    signs = {spelling: code for sign, code in usual for spelling in _spellings(sign, code) if spelling}
    return signs | {code: code for code in homes}, names


def _spellings(sign: str, code: str) -> list[str]:
    """A short form is written with and without its point, as in Fr. 900."""
    bare = _key(sign).rstrip(".")
    return [_key(sign), bare, *[f"{bare}."] * (bare.isalpha() and sign != code)]


def _names(currency: str, locale: Locale, *counts: float) -> Iterator[str]:
    """Whole, and by the word that may be its noun."""
    for name in (_key(get_currency_name(currency, count, locale)) for count in counts):
        yield from (name, name.split()[-1], *name.split()[:1] * (locale.language != "en"))
