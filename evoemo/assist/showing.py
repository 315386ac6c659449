"""A sitting as its person sees it, on the page or in the terminal. The other side's private values are never in it."""

from typing import Any

from evoemo.assist.forms import draft_of
from evoemo.assist.shelf import game_of
from evoemo.assist.sittings import Sitting


def shown(sitting: Sitting) -> dict[str, Any]:
    game = game_of(sitting)
    given = sitting.help[-1] if sitting.help else None
    last = sitting.turns[-1] if sitting.turns else None
    delegated = last.help[-1] if last and last.mode == "delegate" and not last.help[-1].vetoed else None
    return {
        **sitting.model_dump(include={"id", "kind", "mode", "assigned", "veto", "policy_name", "helper", "opponent"}),
        **game.shown(),
        "step": len(sitting.acts),
        "waiting": game.waiting,
        "emotion": game.emotion,
        "help": given
        and given.model_dump(exclude={"act"}) | {"act": draft_of(given.act), "terms": game.describe(given.act)},
        # With no veto window, this is when the person can read why the delegate did what it did.
        "delegated": delegated
        and {"terms": game.describe(delegated.act), "words": delegated.words, "flags": delegated.flags},
    }
