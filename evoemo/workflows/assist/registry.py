"""Every kind of session."""

from evoemo.workflows.assist.chips import ChipSession
from evoemo.workflows.assist.haggling import Practice, Watched
from evoemo.workflows.assist.real import RealNegotiation
from evoemo.workflows.assist.rules import SessionRules
from evoemo.workflows.assist.session import Kind, Session

KINDS: dict[Kind, type[SessionRules]] = {
    "practice": Practice,
    "real": RealNegotiation,
    "watch": Watched,
    "chips": ChipSession,
}


def replay(session: Session) -> SessionRules:
    return KINDS[session.kind](session)
