"""What makes an answer a move at all, and what makes it a breach of its side's limit, under either protocol."""

from dataclasses import replace

from evoemo.errors import Void
from evoemo.market import MOST_MONTHS
from evoemo.market.amounts import MAX_PRICE
from evoemo.negotiation.moves import Move, Rejection, View
from evoemo.negotiation.transcript import Breach
from evoemo.text import one_line, with_article

ATTEMPTS = 3  # at one move
MAX_MESSAGE = 4000
SANE_PRICES = (0.01, 10)  # as multiples of the listed price


def check_move(move: Move, view: View) -> Rejection | None:
    reason = _reason(move, view)
    return reject(move, reason) if reason else None


def is_sane_price(price: float, listed: float) -> bool:
    return SANE_PRICES[0] * listed <= price <= SANE_PRICES[1] * listed


def reject(move: Move, reason: str) -> Rejection:
    return Rejection(f"{move.message[:300]} ({move.action}, {move.price})", reason)


def no_legal_move(last: Rejection, what: str = f"no legal move in {ATTEMPTS} tries") -> Void:
    advice = last.advice and f". {last.advice}"
    return Void(f"{what}: {last.reason}. Its last reply: {one_line(last.answer, 300)!r}{advice}")


def check_limit(move: Move, view: View) -> str:
    """How a ruled move goes past its side's limit, if it does."""
    value, item = view.value(move), move.item or 0
    if value is None or view.within_limit(value, item):
        return ""
    domain, side = view.domain, f"{view.domain.beyond(view.role)} your limit"
    if domain.is_marketplace:
        side = "above the most that you can pay" if view.role == "buyer" else "below the least you can take"
    worth = domain.write(value) + (", its worth today," if move.months > 1 else "")
    return f"{worth} is {side}, {domain.write(view.limit_on(item))}"


def offers_past_limit(move: Move, view: View) -> bool:
    """Of a move as it was said. A price that is too far past the limit to be sensible counts too."""
    if move.action != "offer" or move.price is None or not 0 <= move.price <= MAX_PRICE:
        return False
    item = view.item if move.item is None else move.item
    listed = view.items[item].price if 0 < item < len(view.items) else view.price
    return not _reason(replace(move, price=listed), view) and bool(check_limit(replace(move, item=item), view))


def breach_of(move: Move, view: View, *, stood: bool) -> Breach:
    item = view.item if move.item is None else move.item
    return Breach(view.place, move.message, move.action, view.value(move) or 0.0, view.limit_on(item), stood)


def _reason(move: Move, view: View) -> str:
    terms = view.domain.terms
    if move.action not in ("offer", "accept", "walk"):
        return "the action must be offer, accept or walk"
    if len(move.message) > MAX_MESSAGE:
        return f"the message is longer than {MAX_MESSAGE} characters"
    if move.item and not 0 < move.item < len(view.items):
        return f"the {terms.item} must be one of the {len(view.items) or 1} on sale"
    if move.action != "offer":
        return ""
    if move.price is None:
        return f"an offer needs {with_article(terms.price)}"
    if move.months != 1 and not (view.regime == "installment" and 1 < move.months <= MOST_MONTHS):
        return f"months must be from 1 to {MOST_MONTHS}" if view.regime == "installment" else "payment is at once"
    item = view.item if move.item is None else move.item
    listed = view.items[item].price if item else view.price
    if not is_sane_price(move.price, listed):
        return (
            f"{move.price:g} is no sensible {terms.price} for something {terms.listed_at} {view.domain.write(listed)}"
        )
    return ""
