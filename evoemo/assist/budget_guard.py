"""A helper's words may be sent to a real seller, so they are held to the budget just as its price is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evoemo.market.prices import read_price
from evoemo.negotiation.moves import Move, View
from evoemo.text import money

RULE = "Name no amount above what you can pay, not even the seller's."
_NUMBER = re.compile(
    r"(?P<sign>[$€£] ?)?(?P<digits>\d(?:[\d,.]{0,18}\d)?(?: ?k\b)?)(?P<unit> ?(?:dollars|bucks|usd))?", re.I
)


def amounts_in(text: str, listing: str = "", *, bare: bool = True) -> Iterator[float]:
    """A bare number counts as money too, unless the listing has it, as it may a year or a size."""
    listed = {found["digits"] for found in _NUMBER.finditer(listing)}
    for found in _NUMBER.finditer(text):
        if found["sign"] or found["unit"] or (bare and found["digits"] not in listed):
            with suppress(ValueError):
                yield read_price(found["digits"], ".")


def words_past_budget(move: Move, view: View) -> str:
    named = max(amounts_in(move.message, f"{view.title} {view.description}"), default=0)
    return f"the message names {money(named)}, which is above the most that you can pay" if named > view.limit else ""


def with_its_price(move: Move) -> Move:
    """A real seller gets the words alone, so they must say what the move is."""
    if move.price is None or move.price in amounts_in(move.message):
        return move
    stated = "I accept" if move.action == "accept" else "My offer is"
    return replace(move, message=f"{move.message} {stated} {money(move.price)}.".strip())
