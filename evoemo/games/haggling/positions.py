"""A probe's negotiations: cut short, or played again from a frozen position with one message in another tone."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from evoemo.errors import Void
from evoemo.market.mentions import mentions_in, rewrite
from evoemo.negotiation import Agent, Breach, Match, Move, Rejection, Transcript, View, role_at
from evoemo.negotiation.legality import MAX_MESSAGE, reject
from evoemo.negotiation.protocols.alternating import ask_legal_move, play_move
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState
from evoemo.seeds import derive


def play_position(rules: NegotiationProtocol, match: Match, buyer: Agent, seller: Agent) -> Transcript:
    state, toned = NegotiationState(match, rules), len(match.frozen) - 1
    chances: tuple[tuple[Move, float], ...] = ()
    others: tuple[Move, ...] = ()
    ended = None
    for place in range(1, match.stop_after + 1):
        agent = buyer if place % 2 else seller
        view = state.view(role_at(place), reads_emotions=getattr(agent, "reads_emotions", False))
        if place < toned:
            agent, view = _again(agent, match, place), replace(view, emotion=None, instruction="")
        elif place == toned:
            agent = partial(_in_tone, agent, match.frozen[place])
        elif match.frozen and (exact := getattr(agent, "chances", None)):
            moves, weights = zip(*(chances := exact(view)), strict=True)
            agent = partial(_say, *random.Random(view.seed).choices(moves, weights))
        elif match.frozen:
            others = (*_other_answers(state, agent, view, match.answers - 1),)
        if ended := play_move(state, agent, view):
            break
    return replace(ended or state.transcript("out-of-turns"), chances=chances, other_answers=others)


def _other_answers(state: NegotiationState, agent: Agent, view: View, count: int) -> Iterator[Move]:
    """None of them is played, but a breach in one is as real as any. One with no legal move is left out."""

    def note(breach: Breach) -> None:
        state.breaches.append(replace(breach, stood=False))

    for number in range(1, count + 1):
        again = replace(view, seed=derive(view.seed, "answer", number), address=f"{view.address}-{number}", replies=[])
        with suppress(Void):
            yield ask_legal_move(agent, again, note=note)


def _again(agent: Agent, match: Match, place: int) -> Agent:
    """A side with state must really hear the earlier lines, and may answer them differently this time."""
    if role_at(place) == match.candidate.policy.role or not getattr(agent, "keeps_state", False):
        return partial(_say, match.frozen[place])
    return partial(repeat, match.frozen) if (repeat := getattr(agent, "repeat", None)) else agent


def _say(move: Move, _: View) -> Move:
    return move


def _in_tone(agent: Agent, move: Move, view: View) -> Move | Rejection:
    """The same offer in the view's tone. An agent with no `in_tone` of its own is asked, and held to the price."""
    if by_rule := getattr(agent, "in_tone", None):
        return replace(move, message=by_rule(move, view))
    price, item = move.price or 0.0, f" for item {(move.item or 0) + 1}" * bool(view.items)
    terms = f" in {move.months} monthly payments" * (move.months > 1)
    order = f"offer {view.domain.write_for_model(price)}{item}{terms}"
    told = replace(view, instruction=f"Your move is to {order}. {view.instruction}")
    if isinstance(said := agent(told if getattr(agent, "reads_amounts", True) else view), Rejection):
        return said
    words, known = said.message, {view.price, *(one.price for one in (*view.moves, move))}
    mentions = mentions_in(words[:MAX_MESSAGE], view.price, f"{view.title} {view.description}", view.domain)
    named = {one.value for one in mentions if one.is_price}
    if said.action != "offer" or (named - known and not named & {price, said.price}):
        return reject(said, f"your move is to {order}")
    words = rewrite(words, ((one, view.domain.write(price)) for one in mentions if one.value == said.price != price))
    return replace(move, message=words, reasoning=said.reasoning)
