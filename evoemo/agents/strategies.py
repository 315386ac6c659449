"""The arithmetic of the buyers of AgoraBench (arXiv 2602.10467), whatever kind of model words their moves."""

from dataclasses import replace

from evoemo.agents.single_item import single_item
from evoemo.market import Weights, parts
from evoemo.negotiation import Move, View

NARRATOR_TURNS = 6
COST_SHARES = (0.5, 0.65, 0.8)  # of the listed price: the estimates that a scripted ICL-MF buyer chooses from


def opening_bid(view: View, share: float) -> float:
    """That of a buyer who haggles by rule: in the marketplace, this share of its target.

    A salary or a rent has far less room than its size suggests. So there, it goes past its target by the rest of
    that share, of the way from the opening offer to the target.
    """
    domain = view.domain
    hope = domain.best_for("buyer", view.target, view.price)
    bid = share * hope if domain.is_marketplace else max(hope + (1 - share) * (hope - view.price), hope / 2)
    return domain.round(bid, view.price)


def narrator_bid(budget: float, turn: int) -> float:
    """budget · (0.5 + 0.5·t/(T−1)), with t from 0. It stays at the budget after T turns."""
    return min(round(budget * (0.5 + 0.5 * min((turn - 1) / (NARRATOR_TURNS - 1), 1)), 2), budget)


def narrator_move(view: View, offering: str = "", accepting: str = "") -> Move:
    """OG-Narrator's move, always for the item that it wants. It bids cash. Its price replaces {} in the words."""
    wanted, bid = replace(single_item(view, 0), months=1), narrator_bid(view.limit, view.turn)
    if (ask := wanted.view.their_offer) is not None and ask <= bid:
        return wanted.move(accepting, "accept", ask)
    return wanted.move(offering, "offer", bid)


def expected_merit(view: View, item: int, price: float, cost: float, weights: Weights) -> float:
    """What the buyer would score, were `cost` the seller's. It is not clipped, so prices past a limit still differ."""
    ask, similarity = (view.items[item].price, view.items[item].similarity or 0.0) if item else (view.price, 1.0)
    return weights.of(parts(price, ask=ask, cost=cost, budget=view.limit, similarity=similarity))


def merit_note(view: View, item: int, ask: float, cost: float, weights: Weights) -> str:
    """ICL-MF's private note, given its estimate of the cost."""
    score = expected_merit(view, item, ask, cost, weights)
    worth = f"would score {score:.2f}" if ask <= view.limit else "is past my budget"
    return f"The seller's cost is about {view.domain.write(cost)}, so a deal at {view.domain.write(ask)} {worth}."
