"""People's dialogues as negotiations under alternating offers.

People chat, and name a price now and then. Code reads those prices out of their words. A dialogue whose reading
doesn't lead to its recorded outcome is left out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from evoemo.market import Listings, Scenario, ScenarioSettings, Source, make_scenarios
from evoemo.market.dialogues import CorpusDialogue
from evoemo.market.mentions import mentions_in
from evoemo.negotiation import Move, Transcript, role_at
from evoemo.negotiation.transcript import Outcome

PEOPLE = "people"
PLAUSIBLE = (0.25, 1.5)  # of the listed price; other amounts are discounts, fees or typos
MOST_WORDS = 24  # of a move; whole sentences are kept, from the one with its price outward
_SENTENCE = re.compile(r"(?<=[.!?])\s+")


def negotiations_of(dialogues: Sequence[CorpusDialogue], settings: ScenarioSettings) -> Iterator[Transcript]:
    if not dialogues:
        return
    unfiltered = settings.model_copy(update={"categories": None, "price_range": None})
    source = Source(PEOPLE, Listings.of(one.listing for one in dialogues))
    scenarios = {scenario.id: scenario for scenario in make_scenarios(source, unfiltered)}
    for number, dialogue in enumerate(dialogues):
        if moves := _moves(dialogue):
            endings: dict[str, Outcome] = {"accept": "deal", "walk": "walk-away", "offer": "out-of-turns"}
            scenario, price = _with_limits(scenarios[dialogue.scenario], dialogue, moves), moves[-1].price
            outcome, turns = endings[moves[-1].action], (None,) * (len(moves) // 2)
            name = f"{PEOPLE}/{PEOPLE}/{number}"
            yield Transcript(
                name, PEOPLE, PEOPLE, scenario, moves, turns, outcome, price if outcome == "deal" else None
            )


def _turns(dialogue: CorpusDialogue) -> Iterator[tuple[str, str, list[float], bool]]:
    """All that one side does before the other speaks: who, its words, the prices that it names, and if it leaves."""
    listed, (low, high) = dialogue.listing.price, PLAUSIBLE
    for role, events in groupby(dialogue.events, key=lambda event: event.role):
        own = [*events]
        words = " ".join(event.message for event in own if event.message)
        named = [one.value for one in mentions_in(words, listed, dialogue.listing.title) if one.is_price]
        prices = [round(price, 2) for price in (*named, *(event.price for event in own)) if price]
        leaves = any(event.action in ("reject", "quit") for event in own)
        yield role, words, [price for price in prices if low * listed <= price <= high * listed], leaves


def _moves(dialogue: CorpusDialogue) -> tuple[Move, ...]:
    """From the buyer's first bid on. A turn that names no new price holds its side's offer."""
    listed, share = dialogue.listing.price, dialogue.price_share
    agreed = share and round(share * listed, 2)
    moves, standing = [Move("", "offer", listed)], {"buyer": 0.0, "seller": listed}
    for role, words, prices, leaves in _turns(dialogue):
        theirs = standing["seller" if role == "buyer" else "buyer"]
        new = [price for price in prices if price != theirs]
        if len(moves) == 1 and (role == "seller" or not (new or agreed in prices)):
            continue
        if theirs == agreed and (not new or prices[-1] == agreed):
            return (*moves, Move(_shortened(words, theirs, listed), "accept", theirs))
        if leaves and not agreed:
            return (*moves, Move(_shortened(words, None, listed), "walk"))
        standing[role] = new[-1] if new else standing[role]
        if standing["buyer"] >= standing["seller"] or not words:
            return ()
        moves.append(Move(_shortened(words, standing[role], listed), "offer", standing[role]))
    return () if agreed or len(moves) == 1 else (*moves,)


def _shortened(words: str, price: float | None, listed: float) -> str:
    sentences = _SENTENCE.split(words)
    naming = (n for n, one in enumerate(sentences) if price in [found.value for found in mentions_in(one, listed)])
    centre, kept, room = next(naming, 0), list[int](), MOST_WORDS
    for place in sorted(range(len(sentences)), key=lambda place: abs(place - centre)):
        if (room := room - len(sentences[place].split())) < 0 and kept:
            break
        kept.append(place)
    return " ".join(sentences[min(kept) : max(kept) + 1])


def _with_limits(scenario: Scenario, dialogue: CorpusDialogue, moves: Sequence[Move]) -> Scenario:
    """People had no limits. Where they went past ours, ours give way, or a model would learn to ignore its own."""
    bids, asks = (
        [m.price for n, m in enumerate(moves) if m.price and role_at(n) == role] for role in ("buyer", "seller")
    )
    budget = max([scenario.budget, *bids])
    target = min(dialogue.listing.target or scenario.target, budget)
    return replace(scenario, cost=min([scenario.cost, *asks]), budget=budget, target=target)
