"""Who takes part in a study, and which kind of help each gets next."""

import unicodedata
from collections.abc import Iterable
from itertools import permutations

from evoemo.workflows.assist.registry import KINDS, replay
from evoemo.workflows.assist.session import Kind, Mode, Session

_MODES: tuple[Mode, ...] = ("advisor", "coach", "delegate")
MODE_ORDERS = tuple(permutations(_MODES))


def code_key(code: str) -> str:
    """Equal for all spellings of one participant's code."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().split())


def first_spellings(sessions: Iterable[Session]) -> dict[str, str]:
    """By key. `sessions` has the oldest first."""
    return {code_key(one.participant): one.participant for one in reversed([*sessions])}


def belongs_to(session: Session, code: str) -> bool:
    return bool(code_key(code)) and code_key(session.participant) == code_key(code)


def _alike(sessions: Iterable[Session], kind: Kind) -> list[Session]:
    """Negotiations and chip games are counterbalanced apart."""
    return [one for one in sessions if one.assigned and KINDS[one.kind].needs_listing == KINDS[kind].needs_listing]


def unfinished(sessions: Iterable[Session], code: str, kind: Kind) -> Session | None:
    """One that the participant must finish before the next mode. A real seller may never answer, so one move does."""
    own = (one for one in _alike(sessions, kind) if belongs_to(one, code))
    return next(
        (one for one in own if not (KINDS[one.kind].pasted and one.turns) and replay(one).waiting != "nobody"), None
    )


def next_mode(sessions: Iterable[Session], code: str, kind: Kind) -> Mode:
    """Participants get the six orders in turn. A mode is used up only by a move."""
    earlier = _alike(sessions, kind)
    keys = [*dict.fromkeys(code_key(one) for one in (*(one.participant for one in earlier), code))]
    order = MODE_ORDERS[keys.index(code_key(code)) % len(MODE_ORDERS)]
    return order[sum(bool(one.turns) and belongs_to(one, code) for one in earlier) % len(order)]
