"""A new protocol is one class and one entry in the registry. docs/code.md points here."""

import evoemo
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.protocols.registry import PROTOCOLS
from evoemo.negotiation.state import NegotiationState
from tests.support import SMALL


class Ultimatum(NegotiationProtocol):
    """The buyer names one price, which the seller takes if it covers the cost."""

    name = "ultimatum"
    label = "one offer"
    max_turns = 1

    def negotiate(self, match, buyer, seller):
        state = NegotiationState(match, self)
        view = state.view("buyer")
        state.add(bid := buyer(view), view.emotion)
        return (
            state.transcript("deal", bid.price) if bid.price >= match.scenario.cost else state.transcript("walk-away")
        )


def test_a_toy_protocol_plays_with_its_own_defaults_and_is_named_in_the_results(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "ultimatum", Ultimatum)
    run = evoemo.evolve(SMALL, "run", {"negotiation.protocol": "ultimatum"})
    assert {(len(one.moves), one.outcome) for one in run.transcripts()} == {(2, "deal"), (2, "walk-away")}
    assert run.summary()["holdout"]["conditions"] == ["one offer"]
    assert '"max_turns":1,' in (run.path / "experiment.json").read_text()
