"""What each of a person's commands changes in a session, and what they then see of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from evoemo.domain import Domain
from evoemo.errors import InputError
from evoemo.policy import colours_of
from evoemo.policy.states import state_noun
from evoemo.workflows.assist import revisions
from evoemo.workflows.assist.draft import Draft, Question, draft_of
from evoemo.workflows.assist.forms import Command
from evoemo.workflows.assist.real import RealNegotiation
from evoemo.workflows.assist.registry import replay
from evoemo.workflows.assist.revisions import Changes
from evoemo.workflows.assist.rules import Assistants, SessionRules
from evoemo.workflows.assist.session import AnyMove, Help, Session, Turn

MOST_COMMENTS = 20  # in one turn


class Outdated(InputError):
    """The command was given on a state that has since changed, as in a second tab or by a double click."""

    def __init__(self) -> None:
        super().__init__("This had moved on in the meantime, so nothing more was done. Check the latest messages.")


def apply_command(command: Command, session: Session, assistants: Assistants) -> Changes:
    if command.do == "choose":
        return {"mode": command.mode or session.mode, "veto": session.veto if command.veto is None else command.veto}
    if command.do == "limits":
        return revisions.change_limits(session, command.target, command.budget)
    if command.step != len(session.acts) or command.revision not in (None, session.revision):
        raise Outdated
    if command.do in ("undo", "reopen"):
        return revisions.undo(session) if command.do == "undo" else revisions.reopen(session)
    if command.do == "correct":
        return revisions.correct_price(session, command.line or 0, command.price)
    game = replay(session)
    either_may_write = game.pasted and game.waiting != "nobody" and command.do in ("send", "help", "paste")
    if not either_may_write and game.waiting != ("model" if command.do == "continue" else "person"):
        raise Outdated
    return _MOVES[command.do](command, session, game, assistants)


def _draft(command: Command) -> Draft:
    return command.draft or Draft()


def _proposal(session: Session) -> Help | None:
    """The Delegate's, while it stands."""
    last = session.help[-1] if session.help else None
    return last if last and last.mode == session.mode == "delegate" and not (last.vetoed or last.undone) else None


def _add(session: Session, act: AnyMove) -> Changes:
    return {"acts": (*session.acts, act), "help": (), "revision": session.revision + 1}


def _add_own(session: Session, game: SessionRules, act: AnyMove) -> Changes:
    turn = Turn(step=len(session.acts), emotion=game.emotion, help=session.help, sent=act)
    return {**_add(session, act), "turns": (*session.turns, turn)}


def _continue(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    return _add(session, game.opponent_move(assistants))


def _send(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    return _add_own(session, game, game.interpret(_draft(command)))


def _paste(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    if not isinstance(game, RealNegotiation):
        raise InputError(f"Only a real {session.domain.seller}'s messages are pasted in.")
    move, reader = game.read_pasted(_draft(command), None if command.unaided else assistants)
    return {**_add(session, move), "read_by": session.read_by | ({len(session.acts): reader} if reader else {})}


def _delegate(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    if not (proposal := _proposal(session)):
        return {}
    if reason := game.needs_consent(proposal):
        raise InputError(f"The Delegate waits for you. {reason}")
    return _add_own(session, game, proposal.act)


def _veto(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    proposal = _proposal(session)
    return {"help": (*session.help[:-1], proposal.model_copy(update={"vetoed": True}))} if proposal else {}


def _help(command: Command, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    if session.mode == "coach":
        return _comment(command.draft, session, game, assistants) if command.draft else {}
    return _propose(session, game, assistants) if session.mode != "none" and game.waiting == "person" else {}


def _propose(session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    """Advisor and Delegate share a turn's proposal, so switching between them costs no call, and undoes no veto."""
    if session.help and session.help[-1].mode == session.mode:
        return {}
    if earlier := next((one for one in session.help if one.mode != "coach"), None):
        comments = (one for one in session.help if one is not earlier)
        return {"help": (*comments, earlier.model_copy(update={"mode": session.mode}))}
    act, reason = game.propose(assistants)
    return {"help": (*session.help, Help(mode=session.mode, act=act, words=reason, flags=game.flags(act)))}


def _comment(draft: Draft, session: Session, game: SessionRules, assistants: Assistants) -> Changes:
    act, doubts = _likely_act(draft, game)
    if session.help and (session.help[-1].mode, session.help[-1].act) == ("coach", act):
        return {}
    if len(session.help) >= MOST_COMMENTS:
        raise InputError(f"The Coach comments at most {MOST_COMMENTS} times in a turn. Send your move.")
    words = " ".join([*doubts, game.comment(assistants, act)])
    return {"help": (*session.help, Help(mode="coach", act=act, words=words, flags=game.flags(act)))}


def _likely_act(draft: Draft, game: SessionRules) -> tuple[AnyMove, list[str]]:
    """With what sending it would have asked about."""
    try:
        return game.interpret(draft), []
    except Question as question:
        if not question.likely:
            raise
        act, doubts = _likely_act(question.likely, game)
        return act, [question.doubt, *doubts]


_MOVES: Mapping[str, Callable[[Command, Session, SessionRules, Assistants], Changes]] = {
    "continue": _continue,
    "send": _send,
    "paste": _paste,
    "delegate": _delegate,
    "veto": _veto,
    "help": _help,
}


def describe_domain_and_states(domain: Domain, states: Sequence[str]) -> dict[str, Any]:
    terms = replace(domain.terms, state=state_noun(states))
    return {"domain": asdict(domain), "terms": asdict(terms), "colours": colours_of(states)}


def describe_session(session: Session) -> dict[str, Any]:
    """For the page or the terminal. The other side's private values are never in it."""
    game = replay(session)
    given, proposal = session.help[-1] if session.help else None, _proposal(session)
    last = session.turns[-1] if session.turns else None
    delegated = last.help[-1] if last and last.mode == "delegate" and last.uptake == "followed" else None
    shown = {"id", "kind", "mode", "assigned", "veto", "policy_name", "helper", "opponent", "revision"}
    return {
        **session.model_dump(include=shown),
        **game.visible_state(),
        **describe_domain_and_states(session.domain, session.policy.states),
        "step": len(session.acts),
        "waiting": game.waiting,
        "emotion": game.emotion,
        "help": given
        and given.model_dump(exclude={"act"}) | {"act": draft_of(given.act), "terms": game.describe(given.act)},
        "consent": game.needs_consent(proposal) if proposal else "",
        # With no veto window, this is when the person can read why the delegate did what it did.
        "delegated": delegated
        and {"terms": game.describe(delegated.act), "words": delegated.words, "flags": delegated.flags},
        "revisable": revisions.is_revisable(session),
        "undo": revisions.undone_draft(session),
    }


def outline_session(session: Session) -> dict[str, Any]:
    """For a list of sessions."""
    shown = replay(session).visible_state()
    return session.model_dump(include={"id", "kind", "started"}) | {key: shown[key] for key in ("title", "ending")}
