"""What an experiment's bots can be told."""

from collections.abc import Collection

from evoemo.agents.settings import SideSettings
from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.models.bots.function import FunctionBot
from evoemo.models.bots.settings import BotSettings


def values_taken(side: SideSettings, place: str) -> Collection[str]:
    """It imports a bot that is a function."""
    if side.http:
        return side.http.variables()
    settings = side.as_model()
    assert side.bot and isinstance(settings, BotSettings)
    return FunctionBot(settings, side.bot, place, timeout=0).takes


def require_instructions(experiment: Experiment, *, imports: bool = True) -> None:
    """A side that gets no instruction shows no emotion, so any gain of its policy would be false."""
    for place, side in experiment.sides().items():
        checkable = side.role in experiment.roles and (side.http or (side.bot and imports))
        if checkable and "instruction" not in values_taken(side, place):
            way = 'Put "{{ instruction }}" in its body' if side.http else "Give it a parameter called instruction"
            raise InputError(
                f"{place} follows the policy, but takes no `instruction`, so it can't show an emotion. {way}. "
                "To test it as it is, use `evoemo redteam`."
            )
