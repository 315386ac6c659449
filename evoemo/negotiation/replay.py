"""What a side was shown at each of its moves, worked out again from a transcript."""

from collections.abc import Iterator

from evoemo.negotiation.moves import Candidate, Match, Move, View, role_at
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.state import NegotiationState
from evoemo.negotiation.transcript import Transcript
from evoemo.policy import Role, baselines


def views_in(transcript: Transcript, role: Role, rules: NegotiationProtocol) -> Iterator[tuple[View, Move | None]]:
    """Each view, without an emotion, and the move that answered it. The view that a void ended on has none."""
    match = Match(transcript.id, Candidate(baselines()["vanilla"]), transcript.scenario, 0, transcript.seller)
    state, view = NegotiationState(match, rules, transcript.moves[0].message), None
    for index, move in enumerate([*transcript.moves[1:], None], 1):
        if role_at(index) == ("buyer" if rules.simultaneous else role):
            view = state.view(role)
        if move:
            state.add(move, None)
        if view and (role_at(index) == role if move else transcript.outcome == "void"):
            yield view, move
            view = None
