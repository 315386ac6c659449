"""How the corpus's people negotiated."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from evoemo.market.listing import Listing
from evoemo.market.order import scenario_id
from evoemo.market.tables import Layout, read_table, table_digest
from evoemo.text import one_line

_LAYOUT = Layout("dialogue", ("scenario", "outcome", "events"), (("scenario",),))


@dataclass(frozen=True)
class Dialogue:
    scenario: str  # the id that its listing has as a scenario
    deal: bool
    price_share: float | None  # the agreed price over the listed one
    turns: int  # the buyer's messages


def read_dialogues(*paths: Path) -> tuple[Dialogue, ...]:
    """Those in the official layout. Any other row or file is passed over."""
    files = [path for path in paths if "json" in path.suffix.lower()]
    return _dialogues(*((path, table_digest(path)) for path in files))


@lru_cache(maxsize=1)
def _dialogues(*files: tuple[Path, bytes]) -> tuple[Dialogue, ...]:
    dialogues = []
    for path, _ in files:
        table = read_table(path, _LAYOUT)
        for row in range(len(table.lines) if table.columns else 0):
            with suppress(LookupError, TypeError, ValueError):
                dialogues.append(_dialogue({name: table.cell(name, row) for name in _LAYOUT.columns}))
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
