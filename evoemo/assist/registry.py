"""Every kind of session."""

from evoemo.assist.chips import ChipSession
from evoemo.assist.haggling import Practice, Watched
from evoemo.assist.real import RealNegotiation
from evoemo.assist.rules import SessionRules
from evoemo.assist.session import Kind, Session

KINDS: dict[Kind, type[SessionRules]] = {
    "practice": Practice,
    "real": RealNegotiation,
    "watch": Watched,
    "chips": ChipSession,
}


def replay(session: Session) -> SessionRules:
    return KINDS[session.kind](session)
