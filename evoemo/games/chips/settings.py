"""The chip game, as an experiment describes it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from evoemo.games.chips.rules import COLOURS, SEATS
from evoemo.policy.cues import Role
from evoemo.settings import Count, Settings, as_list

Game = Literal["haggling", "chips"]


class ChipSettings(Settings):
    colours: Annotated[Count, Field(ge=2, le=len(COLOURS))] = 3
    seat: Annotated[Count, Field(le=SEATS)] = 1  # that of the `buyer`; the `seller` plays the other two
    bayesian: Annotated[tuple[Role, ...], BeforeValidator(as_list)] = ()  # simulated sides that play so
