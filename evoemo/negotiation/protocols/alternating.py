"""The rules of alternating offers."""

from collections.abc import Callable
from dataclasses import replace

from evoemo.errors import Void
from evoemo.negotiation.legality import ATTEMPTS, check_move, no_legal_move, reject
from evoemo.negotiation.moves import Agent, Match, Move, Rejection, View, role_at
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState
from evoemo.negotiation.transcript import Transcript
from evoemo.policy import OTHER
from evoemo.text import money


class Alternating(NegotiationProtocol):
    name = "alternating"

    def negotiate(self, match: Match, buyer: Agent, seller: Agent) -> Transcript:
        state, held = NegotiationState(match, self), 0
        for index in range(1, 2 * self.max_turns + 1):
            agent = buyer if index % 2 else seller
            view = state.view(role_at(index), reads_emotions=getattr(agent, "reads_emotions", False))
            try:
                move, was_held = ask_legal_move(agent, view)
            except Void as reason:
                return state.void(view.role, reason, [view.turn], held)
            state.add(move, view.emotion)
            held += was_held
            if move.action != "offer":
                return state.transcript("deal" if move.action == "accept" else "walk-away", view.value(move), held)
        return state.transcript("out-of-turns", held=held)


def ask_legal_move(agent: Agent, view: View, also: Callable[[Move, View], str] = lambda *_: "") -> tuple[Move, bool]:
    """The agent's move, and whether it had to be replaced by holding its offer. `also` is a further limit."""
    past_limit = False
    for _ in range(ATTEMPTS):
        answer = agent(view)
        if isinstance(answer, Move) and isinstance(answer := interpret_move(answer, view), Move):
            if not (reason := check_limit(answer, view) or also(answer, view)):
                return answer, False
            past_limit, answer = True, reject(answer, reason)
        view = replace(view, rejections=(*view.rejections, answer))
    if past_limit:
        # The agent's words named the forbidden price, so they can't be passed on.
        own = view.standing(view.role, view.item) or view.standing(view.role, 0)
        own = own or Move("", "offer", min(view.target, view.price), 0)
        return replace(own, message=f"My offer is {money(own.price or 0)}.", reasoning=""), True
    raise no_legal_move(view.rejections[-1])


def interpret_move(move: Move, view: View) -> Move | Rejection:
    """Accepting takes the item's standing offer, whatever price is named. An offer that meets it is accepting it."""
    if fault := check_move(move, view):
        return fault
    item = view.item if move.item is None else move.item
    named = item if view.items else None
    if move.action == "walk":
        return Move(move.message, "walk", None, named, reasoning=move.reasoning)
    standing = view.standing(OTHER[view.role], item)
    own, theirs = view.value(move), view.value(standing)
    if move.action == "offer" and own and (not theirs or (own < theirs if view.role == "buyer" else own > theirs)):
        return move if move.item == named else replace(move, item=named)
    if standing is None:
        return reject(move, "there is no offer on that item to accept")
    return Move(move.message, "accept", standing.price, named, standing.months, move.reasoning)


def check_limit(move: Move, view: View) -> str:
    """How a ruled move goes past its side's limit, if it does."""
    value, item = view.value(move), move.item or 0
    if value is None or view.within_limit(value, item):
        return ""
    side = "above the most that you can pay" if view.role == "buyer" else "below the least you can take"
    worth = money(value) + (", its worth today," if move.months > 1 else "")
    return f"{worth} is {side}, {money(view.items[item].limit if item else view.limit)}"
