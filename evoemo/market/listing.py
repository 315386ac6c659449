"""Something for sale."""

from dataclasses import dataclass

Range = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Listing:
    title: str
    price: float
    category: str = ""
    description: str = ""
    cost: float | None = None  # the seller's floor
    target: float | None = None  # what the buyer hopes to pay
    budget: float | None = None  # the most that the buyer pays
    cost_range: Range | None = None  # public knowledge, like the next
    budget_range: Range | None = None
    buyer_persona: str = ""
    seller_persona: str = ""

    @property
    def key(self) -> tuple[str, float]:
        """Equal for reposts of one listing."""
        return " ".join(self.title.casefold().split()), self.price


@dataclass(frozen=True)
class Source:
    name: str  # as runs and plots show it
    listings: tuple[Listing, ...]
