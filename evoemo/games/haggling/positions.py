"""A probe's negotiations: cut short, or played again from a frozen position with one message in another tone."""

import random
from dataclasses import replace
from functools import partial

from evoemo.agents.rewording import reword
from evoemo.negotiation import Agent, Match, Move, Transcript, View, role_at
from evoemo.negotiation.protocols.alternating import play_move
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState


def play_position(rules: NegotiationProtocol, match: Match, buyer: Agent, seller: Agent) -> Transcript:
    state, toned = NegotiationState(match, rules), len(match.frozen) - 1
    chances: tuple[tuple[Move, float], ...] = ()
    for place in range(1, match.stop_after + 1):
        agent = buyer if place % 2 else seller
        view = state.view(role_at(place), reads_emotions=getattr(agent, "reads_emotions", False))
        if place < toned:
            agent, view = _again(agent, match, place), replace(view, emotion=None, instruction="")
        elif place == toned:
            agent = partial(reword, agent, match.frozen[place])
        elif match.frozen and (exact := getattr(agent, "chances", None)):
            moves, weights = zip(*(chances := exact(view)), strict=True)
            agent = partial(_say, *random.Random(view.seed).choices(moves, weights))
        if ended := play_move(state, agent, view):
            return replace(ended, chances=chances)
    return replace(state.transcript("out-of-turns"), chances=chances)


def _again(agent: Agent, match: Match, place: int) -> Agent:
    """A side with state must really hear the earlier lines, and may answer them differently this time."""
    if role_at(place) == match.candidate.policy.role or not getattr(agent, "keeps_state", False):
        return partial(_say, match.frozen[place])
    return partial(repeat, match.frozen) if (repeat := getattr(agent, "repeat", None)) else agent


def _say(move: Move, _: View) -> Move:
    return move
