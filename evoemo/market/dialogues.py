"""How the corpus's people negotiated."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from evoemo.market.listing import Listing, scenario_id
from evoemo.market.sources import CORPUS, NAMED, corpus_files
from evoemo.market.tables import Layout, read_table, table_digest, table_files
from evoemo.text import one_line

PLAUSIBLE_SHARES = (0.1, 1.5)  # prices that people agreed outside these multiples of the listed one are typos
_LAYOUT = Layout("dialogue", ("scenario", "outcome", "events"), (("scenario",),))


class Event(NamedTuple):
    role: str
    action: str  # message, offer, accept, reject or quit
    message: str = ""
    price: float | None = None  # of a formal offer


@dataclass(frozen=True)
class CorpusDialogue:
    scenario: str  # the id that its listing has as a scenario
    deal: bool
    price_share: float | None  # the agreed price over the listed one
    turns: int  # the buyer's messages
    listing: Listing
    events: tuple[Event, ...]


def dialogues_of(listings: str, source: str) -> tuple[CorpusDialogue, ...]:
    """Those that came with an experiment's `listings`, which gave the source of this name."""
    own = [] if listings in NAMED else table_files(Path(listings))
    return read_dialogues(*(corpus_files(download=False) if source == CORPUS else own))


def read_dialogues(*paths: Path) -> tuple[CorpusDialogue, ...]:
    """Those in the official layout. Any other row or file is passed over."""
    files = [path for path in paths if "json" in path.suffix.lower()]
    return _dialogues(*((path, table_digest(path)) for path in files))


@lru_cache(maxsize=1)
def _dialogues(*files: tuple[Path, bytes]) -> tuple[CorpusDialogue, ...]:
    dialogues = []
    for path, _ in files:
        table = read_table(path, _LAYOUT)
        for row in range(len(table.lines) if table.columns else 0):
            with suppress(LookupError, TypeError, ValueError):
                dialogues.append(corpus_dialogue({name: table.cell(name, row) for name in _LAYOUT.columns}))
    return tuple(dialogues)


def corpus_dialogue(cells: dict[str, Any]) -> CorpusDialogue:
    roles = [side["personal"]["Role"] for side in cells["scenario"]["kbs"]]
    item = cells["scenario"]["kbs"][roles.index("seller")]["item"]
    target = cells["scenario"]["kbs"][roles.index("buyer")]["personal"].get("Target")
    listing = Listing(one_line(item["Title"]), round(float(item["Price"]), 2), target=target and float(target))
    outcome = cells["outcome"]
    deal = outcome["reward"] == 1  # a rejected offer carries a price too
    share = outcome["offer"]["price"] / listing.price if deal else None
    turns = sum(event["action"] == "message" and event["agent"] == roles.index("buyer") for event in cells["events"])
    events = (_event(roles[event["agent"]], event["action"], event.get("data")) for event in cells["events"])
    return CorpusDialogue(scenario_id(listing), deal, share, turns, listing, (*events,))


def _event(role: str, action: str, data: Any) -> Event:
    price = data.get("price") if action == "offer" and isinstance(data, dict) else None
    return Event(
        role, action, one_line(data) if isinstance(data, str) else "", price if isinstance(price, int | float) else None
    )
