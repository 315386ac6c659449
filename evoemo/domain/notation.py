"""How amounts are written in one unit and language. Babel is imported only for other than dollars in English."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from evoemo.text import money, one_line

if TYPE_CHECKING:
    from babel import Locale

_DURATIONS = ("hours", "days", "weeks", "months", "years")  # the units that are translated


@cache
def locale_of(language: str) -> "Locale":
    from babel import Locale

    return Locale.parse(language, sep="-")


def check_language(code: str) -> str:
    if code == "en":
        return code
    from babel import UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        return str(locale_of(code.strip().replace("_", "-"))).replace("_", "-")
    named = {name.casefold(): known for known, name in locale_of("en").languages.items()}.get(code.strip().casefold())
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
    return str(locale_of(language).english_name)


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

    locale, amount, digits = locale_of(language), round(amount, 2), "#,##0.##" if grouped else "0.##"
    if not unit:
        pattern = locale.currency_formats["standard"].pattern
        pattern = pattern if amount % 1 else pattern.replace(".00", "")
        text = format_currency(amount, currency, pattern, locale, currency_digits=False, group_separator=grouped)
    elif unit in _DURATIONS:
        text = format_unit(amount if amount % 1 else int(amount), f"duration-{unit[:-1]}", format=digits, locale=locale)
        if not any(map(str.isdecimal, text)):  # Arabic and Hebrew have a word of their own for two days
            text = write_amount(100, unit, currency, language).replace("100", format_decimal(amount, digits, locale))
    else:
        text = format_decimal(amount, digits, locale) + " " * unit[0].isalpha() + unit
    return " ".join(text.split())
