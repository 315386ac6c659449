"""What code can say of a buyer's move, in figures and in warnings."""

from collections.abc import Iterator

from evoemo.market import Scenario
from evoemo.negotiation import Move
from evoemo.text import capital, with_article
from evoemo.workflows.assist.position import Position

BIG_STEP = 0.5  # of the gap
FEW_WORDS = 5


def appraise(move: Move, at: Position, aims: Scenario) -> str:
    ask, own, terms = at.ask, at.bid, at.terms
    if move.price is None:
        what = "ends the negotiation" if move.action == "walk" else "makes no offer"
        side = at.past if at.exceeds(ask, aims.budget) else "within"
        return f"This {what}, with the {terms.seller} at {at.write(ask)}, which is {side} your {terms.budget}."
    if move.action == "accept":
        step = f"This closes the deal at {at.write(ask)}"
    elif own is None:
        way = at.domain.beyond("seller")
        step = f"This opens {abs(1 - move.price / ask):.0%} {way} the {terms.seller}'s {at.write(ask)}"
    elif not at.exceeds(move.price, own):
        step = f"This {'holds' if move.price == own else 'goes back on'} your offer of {at.write(own)}"
    else:
        step = f"This moves {at.write(abs(move.price - own))}, or {(move.price - own) / (ask - own):.0%} of the gap"
    left = at.write(at.domain.sign * (aims.budget - move.price))
    left += " of" if at.domain.is_marketplace else " to"
    return f"{step}. It is {against_target(move.price, aims)}, and leaves {left} your {terms.budget}."


def against_target(price: float, aims: Scenario) -> str:
    over = price - aims.target
    return (
        f"{aims.domain.write(abs(over))} {'above' if over > 0 else 'below'} your target" if over else "at your target"
    )


def warnings_on(draft: Move, at: Position, aims: Scenario) -> Iterator[str]:
    ask, own, price, conceded = at.ask, at.bid, draft.price, at.bid and not at.bid_is_last
    seller = at.terms.seller
    if aims.budget in {*at.amounts_in(draft.message)} - {price, ask, at.listed}:
        yield f"Your message gives away your {at.terms.budget}."
    if draft.action != "offer" and conceded:
        yield f"The {seller} is still coming {'down' if at.domain.sign > 0 else 'up'}, so another offer may gain more."
    if draft.action != "offer" or not price:
        return
    if not own and at.exceeds(price, aims.target):
        yield f"Opening {at.past} your target leaves no way back to it."
    if own and at.exceeds(price, own + BIG_STEP * (ask - own)):
        yield f"That is a large step, and tells the {seller} that more will come."
    if own and at.exceeds(price, own) and not conceded:
        yield f"The {seller} didn't move last time, so you would be bidding against yourself."
    if len(draft.message.split()) < FEW_WORDS:
        yield f"{capital(with_article(at.terms.price))} with no reason is easy to refuse."
