"""What a live study is told, and what it makes of each call's arguments."""

from collections.abc import Mapping
from numbers import Integral
from typing import Annotated, Any
from uuid import UUID

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from evoemo.errors import InputError
from evoemo.policy import Role
from evoemo.policy.policy import checked_amount
from evoemo.policy.states import KNOWN_STATES, STATE_SETS, OwnStates, build_states
from evoemo.settings import Name, Number, Positive, Several, Stored, Whole
from evoemo.text import one_line, printable

LASTING = ("role", "states")  # the settings that a study keeps for good
MOST_NAME = 200  # characters
MOST_AMOUNT = 1e50  # the statistics take its powers
_OWN_STATES: TypeAdapter[OwnStates] = TypeAdapter(OwnStates)


def _instructions(given: Any) -> dict[str, str]:
    """From the name of a ready set, a list of known states, or a mapping as an experiment has it."""
    if isinstance(given, list | tuple) and all(isinstance(name, str) and name in KNOWN_STATES for name in given):
        given = {name: KNOWN_STATES[name] for name in given}
    if isinstance(given, Mapping):
        table = build_states(_OWN_STATES.validate_python(given))
    elif isinstance(given, str) and given.strip().casefold() in STATE_SETS:
        table = build_states(given.strip().casefold())
    else:
        raise ValueError(f"should be {', '.join(STATE_SETS)}, or a mapping from each state's name to its instruction.")
    return {name: state.instruction for name, state in table.items()}


class LiveSettings(Stored):
    seed: Whole
    role: Role = "buyer"
    states: Annotated[dict[Name, str], BeforeValidator(_instructions)] = _instructions("ekman")
    control: Annotated[Number, Field(ge=0, lt=1)] = 0.2
    deadline_days: Positive = 14
    no_deal: Annotated[Number, Field(ge=-MOST_AMOUNT, le=MOST_AMOUNT)] = 0  # the reward of a conversation without one
    barred: Several[str] = ()
    keep_text: bool = False

    @model_validator(mode="after")
    def _check_barred(self) -> "LiveSettings":
        for name in {*self.barred} - self.states.keys():
            raise ValueError(f"{one_line(name, 40)!r} can't be barred. The states are {', '.join(self.states)}.")
        if self.states.keys() <= {*self.barred}:
            raise ValueError("Every state is barred. Leave at least one.")
        return self


def checked_name(value: object, what: str) -> str:
    name = str(value) if isinstance(value, str | Integral | UUID) and not isinstance(value, bool) else ""
    if not name.strip() or len(name) > MOST_NAME or printable(name) != name:
        raise InputError(
            f"{what} should be printable text of 1 to {MOST_NAME} characters, or a whole number, not "
            f"{one_line(ascii(value), 40)}."
        )
    return name


def checked_id(value: object) -> str:
    return checked_name(value, "A conversation's id")


def checked_number(value: object, name: str) -> float | None:
    if (number := checked_amount(value, name)) is not None and abs(number) > MOST_AMOUNT:
        raise InputError(f"{name} should be between -{MOST_AMOUNT:g} and {MOST_AMOUNT:g}, not {number:g}.")
    return number


def checked_reward(value: object) -> float:
    if (reward := checked_number(value, "reward")) is None:
        raise InputError("reward should be a number. For a conversation without a deal, report 0.")
    return reward
