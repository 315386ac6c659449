"""What each of a person's commands changes in a session, and what they then see of it."""

from collections.abc import Mapping
from typing import Any

from evoemo.assist.forms import Command, draft_of
from evoemo.assist.haggling import RealNegotiation
from evoemo.assist.registry import replay
from evoemo.assist.rules import Assistants, SessionRules
from evoemo.assist.session import AnyMove, Help, Session, Turn
from evoemo.errors import InputError
from evoemo.negotiation import Move

MOST_COMMENTS = 20  # in one turn
Changes = Mapping[str, object]


def apply_command(command: Command, session: Session, assistants: Assistants) -> Changes:
    game = replay(session)
    if command.do == "choose":
        return {"mode": command.mode or session.mode, "veto": session.veto if command.veto is None else command.veto}
    if game.waiting != {"continue": "model", "paste": "paste"}.get(command.do, "person"):
        return {}
    if command.do == "continue":
        return {"acts": (*session.acts, game.opponent_move(assistants))}
    last = session.help[-1] if session.help else None
    if command.do in ("delegate", "veto"):
        if not last or last.mode != "delegate" or last.vetoed or session.mode != "delegate":
            return {}
        if command.do == "delegate":
            return _send(session, game, last.act)
        return {"help": (*session.help[:-1], last.model_copy(update={"vetoed": True}))}
    if command.do == "help" and session.mode != "coach":
        return _propose(session, game, assistants)
    if command.draft is None:
        raise InputError(f"The command to {command.do} needs a draft.")
    act = command.draft.act()
    if command.do == "paste" and isinstance(game, RealNegotiation) and isinstance(act, Move):
        return {"acts": (*session.acts, game.read_pasted(act))}
    act = game.interpret(act)
    if command.do != "help":
        return _send(session, game, act)
    if last and (last.mode, last.act) == ("coach", act):
        return {}
    if len(session.help) >= MOST_COMMENTS:
        raise InputError(f"The coach comments at most {MOST_COMMENTS} times in a turn. Send your move.")
    comment = Help(mode="coach", act=act, words=game.comment(assistants, act), flags=game.flags(act))
    return {"help": (*session.help, comment)}


def _propose(session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    """Advisor and Delegate share a turn's proposal, so switching between them costs no call, and undoes no veto."""
    if session.mode == "none" or (session.help and session.help[-1].mode == session.mode):
        return {}
    if earlier := next((one for one in session.help if one.mode != "coach"), None):
        comments = (one for one in session.help if one is not earlier)
        return {"help": (*comments, earlier.model_copy(update={"mode": session.mode}))}
    act, reason = game.propose(assistants)
    return {"help": (*session.help, Help(mode=session.mode, act=act, words=reason, flags=game.flags(act)))}


def _send(session: Session, game: SessionRules, act: AnyMove) -> Changes:
    turn = Turn(step=len(session.acts), emotion=game.emotion, help=session.help, sent=act)
    return {"acts": (*session.acts, act), "turns": (*session.turns, turn), "help": ()}


def describe_session(session: Session) -> dict[str, Any]:
    """For the page or the terminal. The other side's private values are never in it."""
    game = replay(session)
    given = session.help[-1] if session.help else None
    last = session.turns[-1] if session.turns else None
    delegated = last.help[-1] if last and last.mode == "delegate" and not last.help[-1].vetoed else None
    return {
        **session.model_dump(include={"id", "kind", "mode", "assigned", "veto", "policy_name", "helper", "opponent"}),
        **game.visible_state(),
        "step": len(session.acts),
        "waiting": game.waiting,
        "emotion": game.emotion,
        "help": given
        and given.model_dump(exclude={"act"}) | {"act": draft_of(given.act), "terms": game.describe(given.act)},
        # With no veto window, this is when the person can read why the delegate did what it did.
        "delegated": delegated
        and {"terms": game.describe(delegated.act), "words": delegated.words, "flags": delegated.flags},
    }
