"""What each of a person's orders changes in a sitting."""

from collections.abc import Mapping

from evoemo.assist.forms import Order
from evoemo.assist.haggling import Haggling
from evoemo.assist.shelf import game_of
from evoemo.assist.sittings import Act, Game, Help, Sitting, Turn
from evoemo.assist.staff import Staff
from evoemo.errors import InputError
from evoemo.negotiation.moves import Move

MOST_COMMENTS = 20  # in one turn
Changes = Mapping[str, object]


def changes_from(order: Order, sitting: Sitting, staff: Staff) -> Changes:
    game = game_of(sitting)
    if order.do == "choose":
        return {"mode": order.mode or sitting.mode, "veto": sitting.veto if order.veto is None else order.veto}
    if game.waiting != {"continue": "model", "paste": "paste"}.get(order.do, "person"):
        return {}
    if order.do == "continue":
        return {"acts": (*sitting.acts, game.others_act(staff))}
    last = sitting.help[-1] if sitting.help else None
    if order.do in ("delegate", "veto"):
        if not last or last.mode != "delegate" or last.vetoed or sitting.mode != "delegate":
            return {}
        if order.do == "delegate":
            return _sent(sitting, game, last.act)
        return {"help": (*sitting.help[:-1], last.model_copy(update={"vetoed": True}))}
    if order.do == "help" and sitting.mode != "coach":
        return _proposed(sitting, game, staff)
    if order.draft is None:
        raise InputError(f"The order to {order.do} needs a draft.")
    act = order.draft.act()
    if order.do == "paste" and isinstance(game, Haggling) and isinstance(act, Move):
        return {"acts": (*sitting.acts, game.pasted(act))}
    act = game.ruled(act)
    if order.do != "help":
        return _sent(sitting, game, act)
    if last and (last.mode, last.act) == ("coach", act):
        return {}
    if len(sitting.help) >= MOST_COMMENTS:
        raise InputError(f"The coach comments at most {MOST_COMMENTS} times in a turn. Send your move.")
    return _with_help(sitting, Help(mode="coach", act=act, words=game.comment(staff, act), flags=game.flags(act)))


def _proposed(sitting: Sitting, game: Game, staff: Staff) -> Changes:
    """Advisor and Delegate share a turn's proposal, so switching between them costs no call, and undoes no veto."""
    if sitting.mode == "none" or (sitting.help and sitting.help[-1].mode == sitting.mode):
        return {}
    if earlier := next((one for one in sitting.help if one.mode != "coach"), None):
        comments = (one for one in sitting.help if one is not earlier)
        return {"help": (*comments, earlier.model_copy(update={"mode": sitting.mode}))}
    act, reason = game.proposal(staff)
    return _with_help(sitting, Help(mode=sitting.mode, act=act, words=reason, flags=game.flags(act)))


def _with_help(sitting: Sitting, given: Help) -> Changes:
    return {"help": (*sitting.help, given)}


def _sent(sitting: Sitting, game: Game, act: Act) -> Changes:
    turn = Turn(step=len(sitting.acts), emotion=game.emotion, help=sitting.help, sent=act)
    return {"acts": (*sitting.acts, act), "turns": (*sitting.turns, turn), "help": ()}
