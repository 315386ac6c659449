"""From the rows of a table, or the corpus's dialogues, to listings."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import median
from typing import Any

from evoemo.errors import InputError
from evoemo.market.listing import Listing, Range
from evoemo.market.prices import decimal_mark, read_price
from evoemo.market.tables import Row, read_table, rows_of
from evoemo.text import money, one_line

AMOUNTS = ("price", "cost", "target", "budget", "cost_low", "cost_high", "budget_low", "budget_high")
MAX_TITLE = 300
MAX_DESCRIPTION = 20_000
MAX_PERSONA = 5000
_MISSING = ("", "-", "n/a", "na", "none", "null", "nan")


def read_listings(*paths: Path) -> tuple[Listing, ...]:
    return _listings(*((path, read_table(path)) for path in paths))


@lru_cache(maxsize=1)  # a sweep reads its source for every run
def _listings(*tables: tuple[Path, str]) -> tuple[Listing, ...]:
    plain: list[Listing] = []
    discussed: list[Listing] = []
    for path, text in tables:
        rows = [Row(row.line, _with_ends(row.cells, f"{path}, line {row.line}")) for row in rows_of(path, text)]
        marks = {decimal_mark(row.cells.get(name)) for row in rows for name in AMOUNTS} - {None}
        mark = marks.pop() if len(marks) == 1 else None
        for row in rows:
            place = f"{path}, line {row.line}"
            if "title" in row.cells or not {"scenario", "agent_info"} & row.cells.keys():
                plain.append(_listing(row.cells, mark, place))
            elif cells := _dialogue_cells(row, place):
                discussed.append(_listing(cells, ".", place))
    if not plain and not discussed:
        raise InputError(f"{tables[0][0]} has no listings. Add rows with a title and a price.")
    return (*plain, *_merge_copies(discussed))


def _given(value: object) -> bool:
    return value is not None and str(value).strip().casefold() not in _MISSING


def _with_ends(cells: dict[str, Any], place: str) -> dict[str, Any]:
    """A range in one cell, such as [70, 90] or 70-90, as two cells."""
    for name in ("cost", "budget"):
        if _given(value := cells.get(f"{name}_range")):
            ends = value if isinstance(value, list) else re.split(r"[-–—;]|\bto\b|, ", str(value)[:200].strip("[] "))
            if len(ends) != 2:
                raise InputError(f"{place}: {name}_range should be two prices, such as 70-90.")
            cells = cells | {f"{name}_low": ends[0], f"{name}_high": ends[1]}
    return cells


def _listing(cells: dict[str, Any], mark: str | None, place: str) -> Listing:
    amounts: dict[str, float] = {}
    for name in AMOUNTS:
        if _given(value := cells.get(name)):
            try:
                amounts[name] = read_price(value, mark)
            except ValueError as error:
                raise InputError(f"{place}: {name} {one_line(repr(value), 40)} {error}.") from None
    title = _text(cells, "title", MAX_TITLE, place)
    price = amounts.get("price", amounts.get("budget_high"))
    if not title or price is None:
        raise InputError(f"{place}: the {'price' if title else 'title'} is missing. Add it, or remove the row.")
    for name in ("cost", "cost_low"):
        if amounts.get(name, 0) >= price:
            raise InputError(
                f"{place}: the {name}, {money(amounts[name])}, must be below the price, {money(price)}. "
                "Lower it, or leave it empty."
            )
    if amounts.get("target", 0) > amounts.get("budget", amounts.get("budget_high", price)):
        raise InputError(f"{place}: the target is above the most that the buyer pays. Lower it, or leave it empty.")
    return Listing(
        title,
        price,
        _text(cells, "category", MAX_TITLE, place).casefold(),
        _text(cells, "description", MAX_DESCRIPTION, place),
        cost=amounts.get("cost"),
        target=amounts.get("target"),
        budget=amounts.get("budget"),
        cost_range=_range(amounts, "cost", place),
        budget_range=_range(amounts, "budget", place),
        buyer_persona=_text(cells, "buyer_persona", MAX_PERSONA, place),
        seller_persona=_text(cells, "seller_persona", MAX_PERSONA, place),
    )


def _range(amounts: dict[str, float], name: str, place: str) -> Range | None:
    low, high = amounts.get(f"{name}_low"), amounts.get(f"{name}_high")
    if low is None and high is None:
        return None
    if low is None or high is None or low > high:
        raise InputError(f"{place}: the {name}'s range needs a {name}_low, and a {name}_high that is no lower.")
    if not low <= amounts.get(name, low) <= high:
        raise InputError(f"{place}: the {name} is outside its range. Correct it, or leave it empty to have it drawn.")
    return low, high


def _text(cells: dict[str, Any], name: str, limit: int, place: str) -> str:
    value = cells.get(name)
    parts = [] if value is None else value if isinstance(value, list) else [value]
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError(f"{place}: the {name} should be text.")
    text = unicodedata.normalize("NFC", one_line(" ".join(map(str, parts))))
    if len(text) > limit:
        raise InputError(f"{place}: the {name} is longer than the limit of {limit:,} characters. Shorten it.")
    return text


def _dialogue_cells(row: Row, place: str) -> dict[str, Any] | None:
    """The seller's copy of the item, whose description is whole, with the buyer's target."""
    try:
        if "scenario" in row.cells:
            sides = {side["personal"]["Role"]: side for side in row.cells["scenario"]["kbs"]}
            item, target = sides["seller"]["item"], sides["buyer"]["personal"]["Target"]
        else:  # the Hugging Face edition: parallel lists, with -1 and "None" for what is missing
            agents, items = row.cells["agent_info"], row.cells["items"]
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


def _merge_copies(listings: Iterable[Listing]) -> list[Listing]:
    """Many dialogues discuss one listing, with different targets. It keeps their median."""
    copies: dict[tuple[str, float], list[Listing]] = {}
    for listing in listings:
        copies.setdefault(listing.key, []).append(listing)
    return [
        replace(same[0], target=median(targets) if (targets := [c.target for c in same if c.target]) else None)
        for same in copies.values()
    ]
