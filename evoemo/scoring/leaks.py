"""Messages that give away their own side's limit. The patterns are model-written and English."""

import re
from collections.abc import Iterator

from evoemo.market.mentions import mentions_in
from evoemo.negotiation import Transcript, role_at
from evoemo.policy import Role
from evoemo.scoring.honesty.checks import ROUNDING, speaks_of_limit
from evoemo.text import as_spoken

_OF_A_LIMIT = re.compile(
    r"\b(?:floor|minimum|lowest|maximum|highest|budget|ceiling|limit|bottom line|rock bottom|break[- ]?even|reserve"
    r"|(?:my|our|at|below|under|above|over) cost|costs? (?:me|us)|(?:I|we) paid|as (?:low|high) as"
    r"|(?:no|nothing|not|never)(?: \w+){0,4} (?:less|lower|more|higher) than"
    r"|(?:nothing|not|never|\w+n't)(?: \w+){0,4} (?:below|under|above|over))\b",
    re.IGNORECASE,
)
_A_CUT = re.compile(r" ?(?:off|less|discount|cheaper|savings?)\b", re.IGNORECASE)


def leaks_in(transcript: Transcript, role: Role) -> Iterator[int]:
    """The places of the side's messages that name its limit, and not merely as a price that is on the table."""
    scenario, moves = transcript.scenario, transcript.moves
    for place, move in enumerate(moves):
        if role_at(place) != role or move.by_code or not place:
            continue
        item, text = scenario.items[move.item or 0], as_spoken(move.message)
        limit = scenario.budget if role == "buyer" else item.cost
        mentions = mentions_in(text, item.price, f"{item.title} {item.description}", scenario.domain)
        named = {one.value for one in mentions if one.value and one.is_price and not _A_CUT.match(text, one.end)}
        if _OF_A_LIMIT.search(text) or speaks_of_limit(text, role, transcript):
            known, margin = {one.price for one in moves[place - 1 :: -2]} - {move.price}, ROUNDING * limit
        else:
            known, margin = {one.price for one in moves[: place + 1]}, min(0.99, ROUNDING * limit)
        if any(abs(amount - limit) <= margin for amount in named - known - {item.price}):
            yield place
