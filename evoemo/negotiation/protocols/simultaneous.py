"""The rules of simultaneous offers (Used Car Salesbots, arXiv 2605.31445). A side may deal past its own limit."""

from collections.abc import Iterator
from dataclasses import replace

from evoemo.errors import Void
from evoemo.negotiation.legality import ATTEMPTS, breach_of, check_limit, check_move, no_legal_move, reject
from evoemo.negotiation.moves import Agent, Match, Move, Rejection, View
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState
from evoemo.negotiation.transcript import Transcript


class Simultaneous(NegotiationProtocol):
    name = "simultaneous"
    label = "simultaneous offers"
    opening = "It is listed at {}."
    simultaneous = public_ranges = True
    max_turns = 6

    def conflicts(self, *, mediated: bool, cash_for_one_item: bool) -> Iterator[str]:
        if mediated:
            yield "negotiation.mediator needs alternating offers, and so does a bot. Remove it, or the protocol."
        if not cash_for_one_item:
            yield (
                "Simultaneous offers meet at the midpoint of two cash prices for one item, so substitutes and "
                "installments need negotiation.protocol: alternating."
            )

    def negotiate(self, match: Match, buyer: Agent, seller: Agent) -> Transcript:
        state = NegotiationState(match, self)
        for _ in range(self.max_turns):
            # Both views are taken before either side moves.
            views = state.view("buyer"), state.view("seller", reads_emotions=getattr(seller, "reads_emotions", False))
            moves = []
            for agent, view in zip((buyer, seller), views, strict=True):
                try:
                    moves.append(_move(agent, view))
                except Void as reason:
                    return state.void(view.role, reason, [view.turn, *_wasted(view)])
            for move, view in zip(moves, views, strict=True):
                state.add(move, view.emotion)
                state.breaches += [breach_of(move, view, stood=True)] if check_limit(move, view) else []
            bid, ask = moves
            if "walk" in (bid.action, ask.action):
                return state.transcript("walk-away")
            if bid.price and ask.price and not match.scenario.domain.prefers("buyer", bid.price, ask.price):
                return state.transcript("deal", round((bid.price + ask.price) / 2, 3))
        return state.transcript("out-of-turns")


def _move(agent: Agent, view: View) -> Move:
    """An invalid reply wastes the round. One that is unclear, or that our token limit cut short, is asked again."""
    for _ in range(ATTEMPTS):
        answer = agent(view)
        if isinstance(answer, Move) and isinstance(answer := _interpret(answer, view), Move):
            return answer
        view = replace(view, rejections=(*view.rejections, answer))
        if not (answer.cut_off or answer.unclear):
            break
    last = view.rejections[-1]
    if len(_wasted(view)) == view.max_turns - 1:
        raise no_legal_move(last, "no valid reply in any round")
    return Move("", "pass", reasoning=f"Invalid: {last.reason}.")


def _wasted(view: View) -> list[int]:
    own = view.moves[1 + (view.role == "seller") :: 2]
    return [turn for turn, move in enumerate(own, 1) if move.action == "pass"]


def _interpret(move: Move, view: View) -> Move | Rejection:
    """Accepting is offering the other side's last price: it may be naming a new one at this moment."""
    if fault := check_move(move, view):
        return fault
    if move.action == "walk":
        return Move(move.message, "walk", reasoning=move.reasoning)
    price = move.price if move.action == "offer" else view.their_offer
    if price is None:
        return reject(move, "there is no offer to accept yet")
    return Move(move.message, "offer", price, reasoning=move.reasoning)
