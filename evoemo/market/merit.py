"""MERIT (arXiv 2602.10467): what a purchase is worth to its buyer, weighed as people weigh it."""

from typing import NamedTuple

from evoemo.settings import Number, Settings


class Parts(NamedTuple):
    consumer_surplus: float = 0.0
    negotiation_power: float = 0.0
    acquisition_ratio: float = 0.0

    def clipped(self) -> "Parts":
        """CS and NP within 0 to 1, as the authors' code scores a deal."""
        surplus, power = (min(max(part, 0.0), 1.0) for part in self[:2])
        return Parts(surplus, power, self.acquisition_ratio)


class Weights(Settings):
    """The defaults are the paper's."""

    consumer_surplus: Number = 1.0139
    negotiation_power: Number = 0.8812
    acquisition_ratio: Number = 1.1049

    def of(self, parts: Parts) -> float:
        return float(sum(getattr(self, name) * part for name, part in parts._asdict().items()))


def parts(price: float, *, ask: float, cost: float, budget: float, similarity: float) -> Parts:
    """CS = (budget − price) / (budget − cost), NP = (ask − price) / (ask − cost), and AR."""
    return Parts(share(budget - price, budget - cost), share(ask - price, ask - cost), similarity)


def share(gain: float, room: float) -> float:
    """Where there was nothing to win, nothing was won."""
    return gain / room if room > 0 else 0.0
