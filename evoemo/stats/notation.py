"""How an interval is written."""

import re

from evoemo.stats.intervals import Interval

NO_SPREAD = "no spread"
MORE_DIGITS = 2


def format_number(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _finer(low: float | None, high: float | None, form: str) -> str | None:
    """The form with as many digits as tell the two ends apart. None if none do."""
    for extra in range(MORE_DIGITS + 1 if low is not None and high is not None else 0):
        finer = re.sub(r"(?<=\.)\d", lambda digits: str(int(digits[0]) + extra), form)  # noqa: B023
        if format(low, finer) != format(high, finer):
            return finer
    return None


def format_span(low: float | None, high: float | None, form: str = ".3f") -> str:
    """Equal ends would pass for certainty. They only mean that every value was the same."""
    if finer := _finer(low, high, form):
        return f"{low:{finer}} to {high:{finer}}"
    return "n/a" if low is None or high is None else NO_SPREAD


def format_value(figure: Interval, form: str) -> str:
    """With the digits of its interval, or it could seem to lie outside that."""
    return format_number(figure.value, _finer(figure.low, figure.high, form) or form)


def format_interval(figure: Interval | None, form: str = ".2f") -> str:
    if figure is None or figure.value is None:
        return "n/a"
    ends = format_span(figure.low, figure.high, form)
    if not any(sign in ends for sign in "+-"):  # short enough for a table of 80 columns
        ends = ends.replace("%", "").replace(" to ", "–")
    return f"{format_value(figure, form)} ({ends})"
