"""Something for sale, its id, and the seeded order in which listings are used."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from evoemo.domain import MARKETPLACE, Domain
from evoemo.seeds import derive

Range = tuple[float, float]
TEXTS = ("title", "category", "description", "buyer_persona", "seller_persona")
AMOUNTS = ("price", "cost", "target", "budget", "cost_low", "cost_high", "budget_low", "budget_high")
_CHUNK = 20_000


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
        return title_key(self.title), self.price

    def cells(self) -> dict[str, Any]:
        ranges = (*(self.cost_range or (None, None)), *(self.budget_range or (None, None)))
        amounts = dict(zip(AMOUNTS, (self.price, self.cost, self.target, self.budget, *ranges), strict=True))
        return amounts | {name: getattr(self, name) for name in TEXTS}


def title_key(title: str) -> str:
    return " ".join(title.casefold().split())


class Listings(Sequence[Listing]):
    """Kept by column: a table may have millions of rows, of which a run uses a few dozen."""

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        """Any but the title and the price may be absent. An amount that is not given is NaN."""
        self.columns = columns

    @staticmethod
    def of(listings: Iterable[Listing]) -> "Listings":
        rows = [listing.cells() for listing in listings]
        kinds = dict.fromkeys(TEXTS, object) | dict.fromkeys(AMOUNTS, float)
        return Listings({name: np.array([row[name] for row in rows], kind) for name, kind in kinds.items()})

    @staticmethod
    def join(parts: Sequence["Listings"]) -> "Listings":
        names = {name for part in parts for name in part.columns}
        return Listings({name: np.concatenate([part.column(name) for part in parts]) for name in names})

    def column(self, name: str) -> NDArray[Any]:
        absent = np.array("", object) if name in TEXTS else np.array(np.nan)
        return self.columns.get(name, np.broadcast_to(absent, len(self)))

    def select(self, rows: NDArray[Any] | slice) -> "Listings":
        return Listings({name: column[rows] for name, column in self.columns.items()})

    def __len__(self) -> int:
        return len(self.columns["title"])

    @overload
    def __getitem__(self, row: int) -> Listing: ...

    @overload
    def __getitem__(self, row: slice) -> "Listings": ...

    def __getitem__(self, row: int | slice) -> "Listing | Listings":
        if isinstance(row, slice):
            return self.select(row)
        cells = {name: cell for name, column in self.columns.items() if (cell := column.item(row)) == cell}  # not NaN
        for name in ("cost", "budget"):
            if f"{name}_low" in cells:
                cells[f"{name}_range"] = cells.pop(f"{name}_low"), cells.pop(f"{name}_high")
        return Listing(**cells)


@dataclass(frozen=True)
class Source:
    name: str  # as runs and plots show it
    listings: Listings
    domain: Domain = MARKETPLACE


def scenario_id(listing: Listing) -> str:
    return f"{derive(0, repr(listing.key)):08x}{derive(1, repr(listing.key)) % 16**4:04x}"


def split_order(listings: Listings, seed: int) -> NDArray[np.intp]:
    """The rows of the distinct listings, by `derive(seed, "split", id)` and then by id.

    It spells out what `scenario_id` and `derive` hash, since calling them is too slow for millions of rows.
    """
    ids, ranks = np.empty(len(listings), np.int64), np.empty(len(listings), np.int64)
    for start in range(0, len(listings), _CHUNK):
        chunk = listings[start : start + _CHUNK]
        prices = chunk.column("price").tolist()
        spelled = {price: repr(price) for price in set(prices)}
        pairs = zip(map(title_key, chunk.column("title")), prices, strict=True)
        keys = [repr(f"({title!r}, {spelled[price]})").encode() for title, price in pairs]
        own = _derive_each(b"(0, (", keys, b",))") << 16 | _derive_each(b"(1, (", keys, b",))") % 16**4
        names = (b"%012x" % one for one in own.tolist())
        ids[start : start + _CHUNK] = own
        ranks[start : start + _CHUNK] = _derive_each(b"(%d, ('split', '" % seed, names, b"'))")
    _, first = np.unique(ids, return_index=True)
    return first[np.argsort(ranks[first], kind="stable")]


def _derive_each(before: bytes, middles: Iterable[bytes], after: bytes) -> NDArray[np.int64]:
    begun, digests = blake2b(before, digest_size=4).copy, []
    for middle in middles:
        (state := begun()).update(middle + after)
        digests.append(state.digest())
    return np.frombuffer(b"".join(digests), ">u4").astype(np.int64) >> 1
