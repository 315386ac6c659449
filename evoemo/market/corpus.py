"""The listings within CraigslistBargain's dialogues."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoemo.errors import InputError
from evoemo.market.listing import Listing
from evoemo.market.tables import InputTable

DIALOGUE_FIELDS = ("scenario", "agent_info", "items")


def take_listings_from_dialogues(table: InputTable) -> NDArray[np.bool_]:
    """Gives each dialogue's row the cells of its listing, and says which rows those are."""
    size, columns = len(table.lines), table.columns
    dialogues = np.zeros(size, bool)
    for row in range(size) if columns.keys() & {"scenario", "agent_info"} else ():
        fields = {name: cell for name in DIALOGUE_FIELDS if (cell := table.cell(name, row)) is not None}
        if table.cell("title", row) is None and fields.keys() & {"scenario", "agent_info"}:
            dialogues[row] = True
            if not (cells := _listing_cells(fields, table.locate(table.lines[row]))):
                table.placeholders.append(row)
            for name in ("title", "price", "category", "description", "target"):
                columns[name] = columns.get(name) or [None] * size
                columns[name][row] = (cells or {}).get(name)
    return dialogues


def _listing_cells(fields: dict[str, Any], place: str) -> dict[str, Any] | None:
    """The seller's copy of the item, whose description is whole, with the buyer's target."""
    try:
        if "scenario" in fields:
            sides = {side["personal"]["Role"]: side for side in fields["scenario"]["kbs"]}
            item, target = sides["seller"]["item"], sides["buyer"]["personal"]["Target"]
        else:  # the Hugging Face edition: parallel lists, with -1 and "None" for what is missing
            agents, items = fields["agent_info"], fields["items"]
            if "seller" not in agents["Role"]:
                return None
            item = {name: values[agents["Role"].index("seller")] for name, values in items.items()}
            target = agents["Target"][agents["Role"].index("buyer")]
            if item["Price"] == -1:
                return None
        cells = {name.casefold(): value for name, value in item.items() if value != "None"}
        return {**cells, "target": target if isinstance(target, int | float) and 0 < target <= item["Price"] else None}
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{place}: this is not a whole CraigslistBargain dialogue. Fetch the file again.") from None


def merge_copies(listings: Iterable[Listing]) -> list[Listing]:
    """Many dialogues discuss one listing, with different targets. It keeps their median."""
    copies: dict[tuple[str, float], list[Listing]] = {}
    for listing in listings:
        copies.setdefault(listing.key, []).append(listing)
    return [
        replace(same[0], target=median(targets) if (targets := [c.target for c in same if c.target]) else None)
        for same in copies.values()
    ]
