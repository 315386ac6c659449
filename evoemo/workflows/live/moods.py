"""A conversation's turns: which arm and policy it gets, and which state follows which."""

import json
import time
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from evoemo.errors import InputError
from evoemo.policy import OTHER, Policy
from evoemo.policy.cues import MOST_READ
from evoemo.policy.policy import Mood, check_observed
from evoemo.seeds import derive, uniforms
from evoemo.text import one_line, printable
from evoemo.workflows.live.database import Database
from evoemo.workflows.live.settings import LiveSettings, checked_number

MOST_TURNS = 1000


class UnknownConversation(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"No conversation {one_line(name, 60)!r} was started. Check the id, or start it first.")


@dataclass(frozen=True)
class LiveTurn:
    """What to do in a conversation's next message. In the control arm, there is no emotion or instruction."""

    id: str
    turn: int  # from 1
    emotion: str | None = None
    instruction: str = ""
    temperature: float | None = None

    @staticmethod
    def of(name: str, turn: int, mood: Mood | None) -> "LiveTurn":
        return LiveTurn(name, turn, mood.emotion, mood.instruction, mood.temperature) if mood else LiveTurn(name, turn)


def is_repeated(asked: int | None, latest: int) -> bool:
    """Whether a call to go on from the turn `asked` has been answered before."""
    if asked is not None and not 1 <= asked <= latest:
        raise InputError(f"turn should be one that the conversation has reached, from 1 to {latest}, not {asked}.")
    if latest >= MOST_TURNS:
        raise InputError(f"A conversation may have {MOST_TURNS:,} turns. Finish this one, and start another.")
    return asked is not None and asked < latest


class _Begun(NamedTuple):
    number: int
    policy: str | None
    reward: float | None


def begin(database: Database, name: str, group: str | None, listed_price: float | None) -> LiveTurn:
    """For a conversation that has begun already, its latest turn."""
    with database.writing(durable=False):
        settings = database.settings()
        if found := _find(database, name):
            return LiveTurn.of(name, *_stored_mood(database, settings, found))
        phase, number = database.phase(), database.last("conversations") + 1
        is_control, chance = (True, 1.0) if phase.kind == "fallen back" else _arm(database, settings, name, group)
        policy, share = (None, None) if is_control else _choose_policy(database, phase.policy, settings.seed, name)
        database.add(
            "conversations", number, name, group, phase.number, time.time(), chance, policy, share, listed_price,
            *[None] * 3,
        )  # fmt: skip
        seed = derive(settings.seed, "emotions", name)
        mood = _playing(database, settings, policy).start(seed, listed_price=listed_price) if policy else None
        _add_turn(database, number, 1, mood, (None, None, None))
        return LiveTurn.of(name, 1, mood)


def go_on(database: Database, name: str, turn: int | None, observed: dict[str, Any]) -> LiveTurn:
    prices = [checked_number(observed.get(key), key) for key in ("seller_price", "buyer_price")]
    with database.writing(durable=False):
        settings = database.settings()
        check_observed(settings.role, observed)
        if not (found := _find(database, name)):
            raise UnknownConversation(name)
        latest, mood = _stored_mood(database, settings, found)
        if is_repeated(turn, latest):
            return LiveTurn.of(name, latest, mood)
        if found.reward is not None:
            raise InputError(f"The conversation {one_line(name, 60)!r} has its reward. Start another, with a new id.")
        if mood:
            mood.advance(**observed)
        said = observed.get(f"{OTHER[settings.role]}_message") if settings.keep_text else None
        _add_turn(database, found.number, latest + 1, mood, (*prices, said and printable(str(said)[:MOST_READ])))
        return LiveTurn.of(name, latest + 1, mood)


def _find(database: Database, name: str) -> _Begun | None:
    found = database.row("SELECT number, policy, reward FROM conversations WHERE id = ?", name)
    return _Begun(*found) if found else None


def _arm(database: Database, settings: LiveSettings, name: str, group: str | None) -> tuple[bool, float]:
    """Whether it is the control, and the chance of that. A group keeps what it drew first."""
    query = 'SELECT policy IS NULL, control_chance FROM conversations WHERE "group" = ? AND control_chance < 1 LIMIT 1'
    if group and (earlier := database.row(query, group)):
        return bool(earlier[0]), earlier[1]
    address = ("group", group) if group else ("arm", name)
    return uniforms(settings.seed, *address)[0] < settings.control, settings.control


def _choose_policy(database: Database, frozen: str | None, seed: int, name: str) -> tuple[str, float]:
    if frozen:
        return frozen, 1.0
    chances: dict[str, float] = json.loads(
        database.row("SELECT chances FROM generations ORDER BY number DESC LIMIT 1")[0]
    )
    totals = [*accumulate(chances.values())]
    return [*chances.items()][bisect(totals, uniforms(seed, "policy", name)[0] * totals[-1])]


def _playing(database: Database, settings: LiveSettings, policy: str) -> Policy:
    return database.policy(policy).without(settings.barred)


def _stored_mood(database: Database, settings: LiveSettings, found: _Begun) -> tuple[int, Mood | None]:
    turn, state = database.row(
        "SELECT turn, mood FROM turns WHERE conversation = ? ORDER BY turn DESC LIMIT 1", found.number
    )
    return turn, _playing(database, settings, found.policy).restore(json.loads(state)) if found.policy else None


def _add_turn(database: Database, number: int, turn: int, mood: Mood | None, observed: tuple[object, ...]) -> None:
    drawn, state = ((mood.emotion, mood.chance), json.dumps(mood.state())) if mood else ((None, 1.0), None)
    database.add("turns", number, turn, *drawn, *observed, state)
