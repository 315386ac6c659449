"""Taking back and correcting what a session has recorded."""

from collections.abc import Mapping
from dataclasses import replace

from evoemo.errors import InputError
from evoemo.market import Scenario
from evoemo.negotiation import Move
from evoemo.workflows.assist.chat import first_position, lines_of
from evoemo.workflows.assist.draft import draft_of
from evoemo.workflows.assist.forms import target_fault
from evoemo.workflows.assist.registry import KINDS, replay
from evoemo.workflows.assist.session import Session

Changes = Mapping[str, object]


def is_revisable(session: Session) -> bool:
    """A participant who could try again would spoil a study. The record of a real chat must stay correctable."""
    return not session.assigned or KINDS[session.kind].pasted


def _revised(session: Session, **changes: object) -> Changes:
    """Help that was given is dropped, since it rests on what has changed."""
    if not is_revisable(session):
        raise InputError("This is part of a study, so it can't be changed afterwards.")
    return {"help": (), "revision": session.revision + 1, **changes}


def _step_to_undo(session: Session) -> int | None:
    """A model's answers go with the move that they answered."""
    if KINDS[session.kind].pasted:
        return len(session.acts) - 1 if session.acts else None
    return session.turns[-1].step if session.turns else None


def undone_draft(session: Session) -> dict[str, object] | None:
    """What an undo would take back, so that its words can be edited and need not be typed again."""
    if (step := _step_to_undo(session)) is None or not is_revisable(session):
        return None
    own = any(turn.step == step for turn in session.turns[-1:])
    return {"own": own, "draft": draft_of(session.acts[step]) | ({} if own else {"price": None})}


def _is_past_budget(price: float | None, aims: Scenario | None) -> bool:
    return bool(price and aims and aims.domain.prefers("buyer", aims.budget, price))


def undo(session: Session) -> Changes:
    if (step := _step_to_undo(session)) is None:
        raise InputError("There is nothing to undo.")
    seen = [given for turn in session.turns if turn.step == step for given in turn.help]
    # The budget may have been lowered since.
    seen = [one for one in seen if not (isinstance(one.act, Move) and _is_past_budget(one.act.price, session.scenario))]
    return _revised(
        session,
        acts=session.acts[:step],
        turns=tuple(turn for turn in session.turns if turn.step < step),
        read_by={at: reader for at, reader in session.read_by.items() if at < step},
        # Or the Delegate would send the same again.
        help=tuple(given.model_copy(update={"undone": True}) for given in seen),
        undone=session.undone + 1,
    )


def reopen(session: Session) -> Changes:
    """In a real negotiation the last words were really written, so they stay, and only stop ending it."""
    if replay(session).waiting != "nobody":
        raise InputError("This has not ended.")
    last, step = session.acts[-1], len(session.acts) - 1
    if not (KINDS[session.kind].pasted and isinstance(last, Move) and last.message):
        return undo(session)
    move, at = replace(last, action="offer"), [*lines_of(session)][-1].after
    is_theirs = all(turn.step != step for turn in session.turns)
    if is_theirs and not (last.price and last.price != at.bid and at.states(last.message, last.price)):
        move = replace(move, price=None)  # that was the deal's, and they never asked it
    turns = tuple(turn.model_copy(update={"sent": move}) if turn.step == step else turn for turn in session.turns)
    return _revised(session, acts=(*session.acts[:-1], move), turns=turns)


def correct_price(session: Session, line: int, price: float | None) -> Changes:
    """Of a real seller's message. Line 0 is the listing. With no price, the ask before the message stays."""
    step, acts, terms = line - 1, [*session.acts], session.domain.terms
    theirs = step in range(len(acts)) and all(turn.step != step for turn in session.turns)
    if not (KINDS[session.kind].pasted and theirs and isinstance(move := acts[step], Move) and move.action != "walk"):
        raise InputError(f"Only the {terms.price} in a real {terms.seller}'s message can be corrected.")
    if move.action == "accept" and not price:
        raise InputError(f"A deal needs its {terms.price}. If there was no deal, reopen the negotiation.")
    acts[step] = replace(move, price=price and first_position(session).check_price(price))
    return _revised(session, acts=(*acts,), read_by={at: by for at, by in session.read_by.items() if at != step})


def change_limits(session: Session, target: float | None, budget: float | None) -> Changes:
    if not (scenario := session.scenario):
        raise InputError("This game has no target or budget.")
    scenario = replace(scenario, target=target or scenario.target, budget=budget or scenario.budget)
    if fault := target_fault(scenario.target, scenario.budget, scenario.domain):
        raise InputError(f"That can't be saved: {fault}")
    if replay(session).waiting == "model" and _is_past_budget([*lines_of(session)][-1].after.bid, scenario):
        raise InputError(
            f"That can't be saved: the {scenario.domain.seller} may yet take your last offer. Undo it first."
        )
    return _revised(session, scenario=scenario) if scenario != session.scenario else {}
