"""A session as its person sees it, on the page or in the terminal. The other side's private values are never in it."""

from typing import Any

from evoemo.assist.forms import draft_of
from evoemo.assist.registry import replay
from evoemo.assist.session import Session


def describe_session(session: Session) -> dict[str, Any]:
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
