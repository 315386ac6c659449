"""The chip game, as an experiment describes it."""

from typing import Annotated

from pydantic import Field

from evoemo.games.chips.rules import COLOURS, SEATS
from evoemo.policy import Role
from evoemo.settings import Count, Settings, Several


class ChipSettings(Settings):
    colours: Annotated[Count, Field(ge=2, le=len(COLOURS))] = 3
    seat: Annotated[Count, Field(le=SEATS)] = 1  # that of the `buyer`; the `seller` plays the other two
    bayesian: Several[Role] = ()  # simulated sides that play so
