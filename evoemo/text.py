"""Untrusted text and amounts, made fit to show."""

import math
import re
from collections.abc import Collection, Sequence

# Colour codes, control characters, direction overrides and lone surrogates. Tabs and line feeds are harmless.
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]{0,40}m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shorten(text: str, limit: int) -> str:
    """Its beginning and its end."""
    return text if len(text) <= limit else f"{text[: limit // 2 - 2]} … {text[2 - limit // 2 :]}"


def as_spoken(text: str) -> str:
    """For our patterns: without Markdown's emphasis, and with the plain apostrophe."""
    return re.sub("[*_`]", "", text).replace("’", "'")


def join_names(names: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def some_names(names: Collection[str], most: int = 6) -> str:
    """With commas, and the rest counted."""
    return (
        ", ".join(names)
        if len(names) <= most
        else f"{', '.join([*names][: most - 2])} and {len(names) - most + 2} more"
    )


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters of a name alone."""
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeio' else 'a'} {noun}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def money(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")


def spend(dollars: float) -> str:
    """Like `money`, for sums that can be fractions of a cent. Those keep two significant digits."""
    if dollars >= 0.1 or dollars <= 0:
        return f"${dollars:,.2f}"
    whole, _, digits = f"${dollars:.{min(1 - math.floor(math.log10(dollars)), 9)}f}".partition(".")
    return f"{whole}.{digits.rstrip('0'):0<2}"
