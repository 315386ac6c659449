"""How the corpus's people negotiated."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from evoemo.market.listing import Listing
from evoemo.market.scenarios import scenario_id
from evoemo.market.tables import read_table, rows_of
from evoemo.text import one_line


@dataclass(frozen=True)
class Dialogue:
    scenario: str  # the id that its listing has as a scenario
    deal: bool
    price_share: float | None  # the agreed price over the listed one
    turns: int  # the buyer's messages


def read_dialogues(*paths: Path) -> tuple[Dialogue, ...]:
    """Those in the official layout. Any other row is passed over."""
    return _dialogues(*((path, read_table(path)) for path in paths))


@lru_cache(maxsize=1)
def _dialogues(*tables: tuple[Path, str]) -> tuple[Dialogue, ...]:
    dialogues = []
    for path, text in tables:
        for row in rows_of(path, text):
            with suppress(LookupError, TypeError, ValueError):
                dialogues.append(_dialogue(row.cells))
    return tuple(dialogues)


def _dialogue(cells: dict[str, Any]) -> Dialogue:
    roles = [side["personal"]["Role"] for side in cells["scenario"]["kbs"]]
    item = cells["scenario"]["kbs"][roles.index("seller")]["item"]
    listing = Listing(one_line(item["Title"]), round(float(item["Price"]), 2))
    outcome = cells["outcome"]
    deal = outcome["reward"] == 1  # a rejected offer carries a price too
    share = outcome["offer"]["price"] / listing.price if deal else None
    turns = sum(event["action"] == "message" and event["agent"] == roles.index("buyer") for event in cells["events"])
    return Dialogue(scenario_id(listing), deal, share, turns)
