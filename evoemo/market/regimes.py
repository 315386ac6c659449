"""The kinds of market, and what a payment over time is worth."""

from typing import Literal

Regime = Literal["vanilla", "deceptive", "monopoly", "installment", "negative-perception"]
MOST_MONTHS = 60


def discount(months: int, interest: float) -> float:
    """Today's worth of $1 in equal monthly payments, the first of them now. `interest` is a yearly rate."""
    return sum((1 + interest / 12) ** -month for month in range(months)) / months


def present_value(total: float, months: int, interest: float) -> float:
    return total if months == 1 else round(total * discount(months, interest), 2)
