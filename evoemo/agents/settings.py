"""The buyer and the seller, as an experiment describes them."""

from typing import Annotated

from pydantic import Field

from evoemo.agents.simulator import BuyerSimulator, SellerSimulator
from evoemo.models.settings import ModelSettings
from evoemo.negotiation.match import Strategy
from evoemo.plugins import NAME
from evoemo.policy.emotions import Emotion
from evoemo.settings import Number


class SideSettings(ModelSettings):
    prompt: str | None = None  # the path of the user's own template
    agent: Annotated[str, Field(pattern=NAME)] | None = None  # the user's own function, in place of a model
    temperature: Annotated[Number, Field(ge=0, le=2)] = 0.7  # unless this side follows a policy
    instructions: dict[Emotion, Annotated[str, Field(max_length=2000)]] = Field(default_factory=dict)

    @property
    def calls_a_model(self) -> bool:
        return self.agent is None and self.kind != "simulated"


class BuyerSettings(SideSettings):
    strategy: Strategy = "plain"
    simulator: BuyerSimulator = BuyerSimulator()

    @property
    def label(self) -> str:
        return self.agent or self.model + (f" ({self.strategy})" if self.strategy != "plain" else "")


class SellerSettings(SideSettings):
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    persona: Annotated[str, Field(max_length=5000)] = ""
    simulator: SellerSimulator = SellerSimulator()

    @property
    def label(self) -> str:
        """Always says what kind of seller it is, so that simulated results can't pass for a model's."""
        what = self.agent or self.model
        return f"{self.name} ({what})" if self.name else what
