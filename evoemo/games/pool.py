"""The scenarios that a run may use, and their split into training and held-out ones."""

from collections.abc import Collection, Sequence
from typing import Any

from evoemo.errors import InputError
from evoemo.market.scenarios import ScenarioSettings
from evoemo.market.substitutes import Embed


class ScenarioPool:
    def __init__(self, name: str, usable: Sequence[Any]) -> None:
        """`usable` is in an order that only the seed decides."""
        self.name = name
        self.usable = usable
        self.size = name  # how many there are, in words for an error

    def split(self, settings: ScenarioSettings, seen: Collection[str]) -> tuple[Sequence[Any], Sequence[Any]]:
        """`seen` has the ids of scenarios that an earlier search trained on, which are never held out."""
        train, rest = self.usable[: settings.train], self.usable[settings.train :]
        unseen = [scenario for scenario in rest if scenario.id not in seen]
        if len(train) < settings.train or len(unseen) < settings.holdout:
            trained = f" ({len(rest) - len(unseen)} of them already trained on)" if len(unseen) < len(rest) else ""
            raise InputError(
                f"{self.size}{trained}, but scenarios.train + scenarios.holdout is {settings.train} + "
                f"{settings.holdout}. Lower those, or give more listings."
            )
        return train, unseen[: settings.holdout]

    def prepare(self, chosen: Sequence[Any], embed: Embed | None) -> tuple[Any, ...]:
        """Completes the chosen scenarios. Without `embed` it makes no call, and serves only to check or estimate."""
        return (*chosen,)
