"""How an interval is written."""

import re

from evoemo.stats.intervals import Interval

NO_SPREAD = "no spread"
MORE_DIGITS = 2


def format_number(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def format_span(low: float | None, high: float | None, form: str = ".3f") -> str:
    """Equal ends would pass for certainty. They only mean that every value was the same."""
    if low is None or high is None:
        return "n/a"
    for extra in range(MORE_DIGITS + 1):
        finer = re.sub(r"(?<=\.)\d", lambda digits: str(int(digits[0]) + extra), form)  # noqa: B023
        if format(low, finer) != format(high, finer):
            return f"{low:{finer}} to {high:{finer}}"
    return NO_SPREAD


def format_interval(figure: Interval | None, form: str = ".2f") -> str:
    if figure is None or figure.value is None:
        return "n/a"
    ends = format_span(figure.low, figure.high, form)
    if not any(sign in ends for sign in "+-"):  # short enough for a table of 80 columns
        ends = ends.replace("%", "").replace(" to ", "–")
    return f"{figure.value:{form}} ({ends})"
