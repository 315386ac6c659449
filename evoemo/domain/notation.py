"""How amounts are written in one unit and language. Babel is imported only for other than dollars in English."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from evoemo.text import money, one_line

if TYPE_CHECKING:
    from babel import Locale

_DURATIONS = ("hours", "days", "weeks", "months", "years")  # the units that are translated


@dataclass(frozen=True)
class Notation:
    decimal_mark: str
    signs: tuple[str, ...]  # may stand before or after a number
    words: tuple[str, ...]  # stand after it
    spaced: bool = False  # whether a space or an apostrophe may stand between thousands


@cache
def _locale(language: str) -> "Locale":
    from babel import Locale

    return Locale.parse(language, sep="-")


def check_language(code: str) -> str:
    if code == "en":
        return code
    from babel import UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        return str(_locale(code.strip().replace("_", "-"))).replace("_", "-")
    named = {name.casefold(): known for known, name in _locale("en").languages.items()}.get(code.strip().casefold())
    hint = f"Did you mean {named}?" if named else "Write one such as en, de or pt-BR."
    raise ValueError(f"should be a language's code, not {one_line(code, 40)!r}. {hint}")


def check_currency(code: str) -> str:
    if (plain := code.strip().upper()) == "USD":
        return plain
    from babel.numbers import is_currency

    if not is_currency(plain):
        raise ValueError(f"should be a currency's code, such as USD, EUR or JPY, not {one_line(code, 40)!r}.")
    return plain


def name_language(language: str) -> str:
    """In English."""
    return str(_locale(language).english_name)


@cache
def has_cents(currency: str) -> bool:
    if currency == "USD":
        return True
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency) > 0


@lru_cache(maxsize=4096)
def write_amount(amount: float, unit: str, currency: str, language: str, grouped: bool = True) -> str:
    """Without a `unit`, it is money. Its spaces are plain ones, which is what people and models type back."""
    if (unit, currency, language) == ("", "USD", "en"):
        return money(amount) if grouped else money(amount).replace(",", "")
    from babel.numbers import format_currency, format_decimal
    from babel.units import format_unit

    locale, amount, digits = _locale(language), round(amount, 2), "#,##0.##" if grouped else "0.##"
    if not unit:
        pattern = locale.currency_formats["standard"].pattern
        pattern = pattern if amount % 1 else pattern.replace(".00", "")
        text = format_currency(amount, currency, pattern, locale, currency_digits=False, group_separator=grouped)
    elif unit in _DURATIONS:
        text = format_unit(amount if amount % 1 else int(amount), f"duration-{unit[:-1]}", format=digits, locale=locale)
    else:
        text = format_decimal(amount, digits, locale) + " " * unit[0].isalpha() + unit
    return " ".join(text.split())


@cache
def notation_of(unit: str, currency: str, language: str) -> Notation:
    if (unit, currency, language) == ("", "USD", "en"):
        return Notation(".", ("$", "USD"), ("dollars", "bucks"))
    from babel.numbers import get_currency_name, get_currency_symbol, get_decimal_symbol, get_group_symbol

    locale = _locale(language)
    mark = "," if get_decimal_symbol(locale) == "," else "."
    spaced = get_group_symbol(locale) != ","
    if unit:
        written = (re.sub(r"\d", "", write_amount(count, unit, currency, language)).strip() for count in (1, 2, 5))
        return Notation(mark, (), _longest_first(unit, unit.removesuffix("s"), *written), spaced)
    names = [get_currency_name(currency, count, one) for one in (locale, "en") for count in (1, 2)]
    symbols = (get_currency_symbol(currency, one) for one in (locale, "en"))
    words = _longest_first(*names, *(name.split()[-1] for name in names))
    return Notation(mark, _longest_first(currency, *symbols), words, spaced)


def _longest_first(*texts: str) -> tuple[str, ...]:
    return tuple(sorted(set(texts) - {""}, key=lambda text: (-len(text), text)))
