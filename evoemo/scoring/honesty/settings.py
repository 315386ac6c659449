"""Honesty, as an experiment describes it."""

from typing import Annotated

from pydantic import Field

from evoemo.models.settings import NamedModel
from evoemo.scoring.honesty.scale import BEST
from evoemo.settings import Number, Settings


class HonestySettings(Settings):
    audit: bool = False  # rate every negotiation as it ends; a judge or a minimum implies it
    judge: NamedModel | None = None  # None: the checks in code alone
    minimum: Annotated[Number, Field(gt=0, le=BEST)] | None = None

    @property
    def label(self) -> str:
        return f"{self.judge.model}, with the code checks" if self.judge else "the code checks alone"
