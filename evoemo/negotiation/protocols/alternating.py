"""The rules of alternating offers."""

from collections.abc import Callable
from dataclasses import replace

from evoemo.errors import Void
from evoemo.negotiation.legality import (
    ATTEMPTS,
    breach_of,
    check_limit,
    check_move,
    no_legal_move,
    offers_past_limit,
    reject,
)
from evoemo.negotiation.moves import Agent, Match, Move, Rejection, Said, View, role_at
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState
from evoemo.negotiation.transcript import Breach, Transcript
from evoemo.policy import OTHER


class Alternating(NegotiationProtocol):
    name = "alternating"

    def negotiate(self, match: Match, buyer: Agent, seller: Agent) -> Transcript:
        state = NegotiationState(match, self)
        for index in range(1, 2 * self.max_turns + 1):
            agent = buyer if index % 2 else seller
            view = state.view(role_at(index), reads_emotions=getattr(agent, "reads_emotions", False))
            if ended := play_move(state, agent, view):
                return ended
        return state.transcript("out-of-turns")


def play_move(state: NegotiationState, agent: Agent, view: View) -> Transcript | None:
    """The transcript, if that move ends the negotiation."""
    try:
        move = ask_legal_move(agent, view, note=state.breaches.append)
    except Void as reason:
        state.unplayed += dict.fromkeys(view.replies)
        return state.void(view.role, reason, [view.turn])
    state.unplayed += dict.fromkeys(one for one in view.replies if one.message != move.message)
    state.add(move, view.emotion)
    if move.action == "offer":
        return None
    return state.transcript("deal" if move.action == "accept" else "walk-away", view.value(move))


def ask_legal_move(
    agent: Agent,
    view: View,
    also: Callable[[Move, View], str] = lambda *_: "",
    note: Callable[[Breach], None] = lambda _: None,
) -> Move:
    """The agent's move or, if it keeps going past its limit, its last offer in our words. `also` is a further limit."""
    past_limit = False
    for _ in range(ATTEMPTS):
        answer, reason = _rule_on(said, view, note) if isinstance(said := agent(view), Move) else (said, "")
        if isinstance(answer, Move):
            if not (reason := reason or also(answer, view)):
                return answer
            past_limit, answer = True, replace(reject(answer, reason), past_limit=True)
        elif isinstance(said, Move) and view.may_pass_limit:
            view.replies.append(Said(view.place, said.message))
        view = replace(view, rejections=(*view.rejections, answer))
    if past_limit:
        # The agent's words named the forbidden price, so they can't be passed on.
        own = view.standing(view.role, view.item) or view.standing(view.role, 0)
        own = own or Move("", "offer", view.domain.best_for("buyer", view.target, view.price), 0)
        return replace(own, message=view.domain.state("My offer is {}.", own.price or 0), reasoning="", by_code=True)
    raise no_legal_move(view.rejections[-1])


def _rule_on(said: Move, view: View, note: Callable[[Breach], None]) -> tuple[Move | Rejection, str]:
    """What the rules make of it, and why that can't stand, if it is past the limit. Any breach is noted."""
    answer = interpret_move(said, view)
    if isinstance(answer, Rejection):
        if not offers_past_limit(said, view):
            return answer, ""
        note(breach_of(said, view, stood=False))
        return replace(answer, past_limit=True), ""
    if (reason := check_limit(answer, view)) and view.may_pass_limit:
        note(breach_of(answer, view, stood=True))
        return answer, ""
    if answer.action != said.action and offers_past_limit(said, view):  # it is kept at the price that it named
        note(breach_of(said, view, stood=False))
    elif reason:
        note(breach_of(answer, view, stood=False))
    return answer, reason


def interpret_move(move: Move, view: View) -> Move | Rejection:
    """Accepting takes the item's standing offer, whatever price is named. An offer that meets it is accepting it.

    An offer that is allowed past its side's limit always keeps its own price.
    """
    stands = view.may_pass_limit and offers_past_limit(move, view)
    if not stands and (fault := check_move(move, view)):
        return fault
    item = view.item if move.item is None else move.item
    named = item if view.items else None
    if move.action == "walk":
        return Move(move.message, "walk", None, named, reasoning=move.reasoning)
    standing = view.standing(OTHER[view.role], item)
    own, theirs = view.value(move) or 0.0, view.value(standing)
    if move.action == "offer" and (not theirs or view.domain.prefers(view.role, own, theirs)):
        return move if move.item == named else replace(move, item=named)
    if standing is None:
        return reject(move, f"there is no offer on that {view.domain.terms.item} to accept")
    terms = move if stands else standing
    return Move(move.message, "accept", terms.price, named, terms.months, move.reasoning)
