"""Prices as whole percentages of the listed one, since small models can't compare raw amounts (He et al., 2018)."""

from collections.abc import Callable, Iterable

from evoemo.domain import MARKETPLACE, Domain
from evoemo.market.mentions import mentions_in

LISTED = 100
_STEPS = (1000, 500, 100, 50, 10, 5, 1, 0.25, 0.05)


class RelativePrices:
    def __init__(
        self, listed: float, listing: str = "", known: Iterable[float | None] = (), domain: Domain = MARKETPLACE
    ) -> None:
        """Each of the `known` prices is what its own percentage stands for. Of two that round alike, the later is."""
        self._listed, self._listing, self._domain = listed, listing, domain
        self._known = {self.percent(price): price for price in (listed, *known) if price}

    def percent(self, price: float) -> int:
        return max(round(LISTED * price / self._listed), 1)

    def price(self, percent: float) -> float:
        """A known price, or else the roundest that has this percentage."""
        exact = percent * self._listed / LISTED
        rounded = (round(round(exact / step) * float(step), 2) for step in _STEPS)
        fitting = (price for price in rounded if price and self.percent(price) == percent)
        return self._known.get(round(percent) if percent % 1 == 0 else 0) or next(fitting, round(exact, 2))

    def to_percent(self, text: str) -> str:
        return self._convert(text, self._listed, lambda amount: self._domain.write(self.percent(amount)))

    def to_amounts(self, text: str) -> str:
        return self._convert(text, LISTED, lambda amount: self._domain.write(self.price(amount)))

    def _convert(self, text: str, listed: float, spell: Callable[[float], str]) -> str:
        for one in reversed(mentions_in(text, listed, self._listing, self._domain)):
            if one.value and one.is_price:
                text = text[: one.start] + spell(one.value) + text[one.end :].removeprefix("$")
        return text
