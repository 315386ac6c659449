"""The sections of an experiment that belong to no one package below."""

from itertools import product
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from evoemo.market.regimes import Regime
from evoemo.models.embeddings import DEFAULT_EMBEDDING
from evoemo.models.settings import ModelSettings, NamedModel
from evoemo.negotiation.match import Rules, Strategy
from evoemo.negotiation.transcript import Informed
from evoemo.policy.baselines import BASELINES
from evoemo.settings import Count, Positive, Settings, Share, Whole, as_list
from evoemo.stats.significance import Correction

SIMULTANEOUS_ROUNDS = 6


class NegotiationSettings(Settings):
    max_turns: Annotated[Count, Field(le=200)] = 30
    protocol: Literal["alternating", "simultaneous"] = "alternating"
    informed: Informed = "neither"
    mediator: NamedModel | None = None

    @model_validator(mode="before")
    @classmethod
    def _fewer_rounds(cls, given: Any) -> Any:
        simultaneous = isinstance(given, dict) and given.get("protocol") == "simultaneous"
        return {"max_turns": SIMULTANEOUS_ROUNDS, **given} if simultaneous else given

    def rules(self) -> Rules:
        return Rules(self.max_turns, self.protocol == "simultaneous", self.informed)


class MarketSettings(Settings):
    regime: Annotated[tuple[Regime, ...], BeforeValidator(as_list), Field(min_length=1)] = ("vanilla",)
    products: Annotated[tuple[Annotated[Count, Field(le=10)], ...], BeforeValidator(as_list), Field(min_length=1)] = (
        1,
    )
    interest: Share = 0.12  # a year
    embedding: NamedModel = ModelSettings(model=DEFAULT_EMBEDDING)

    def kinds(self) -> list[tuple[Regime, int]]:
        return list(product(dict.fromkeys(self.regime), dict.fromkeys(self.products)))


class Limits(Settings):
    workers: Annotated[Count, Field(le=1024)] = 16
    negotiations: Count | None = None
    dollars: Positive | None = None
    timeout: Annotated[Positive, Field(le=86_400)] = 60
    outage: Annotated[Positive, Field(le=604_800)] = 600
    void: Share = 0.5  # the run stops when more than this share of negotiations is void
    scheduler: str | None = None  # a Dask scheduler's address


def _with_vanilla(names: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := set(names) - BASELINES.keys():
        raise ValueError(f"has no {min(unknown)!r}. Choose from {', '.join(BASELINES)}, or use compare.strategies.")
    return tuple(dict.fromkeys(("vanilla", *names)))


class CompareSettings(Settings):
    repeats: Annotated[Count, Field(le=1000)] = 1
    correction: Correction = "holm"
    baselines: Annotated[tuple[str, ...], BeforeValidator(as_list), AfterValidator(_with_vanilla)] = (*BASELINES,)
    strategies: Annotated[tuple[Strategy, ...], BeforeValidator(as_list)] = ()  # further arms, with no emotion
    policies: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()  # files of further arms


class SweepSettings(Settings):
    seeds: Annotated[tuple[Whole, ...], Field(min_length=1, max_length=1000)] = (0, 1, 2, 3, 4)
    grid: dict[str, Annotated[tuple[JsonValue, ...], Field(min_length=1)]] = Field(default_factory=dict)
    # Named sets of changes, for settings that vary together. Each is crossed with the grid.
    variants: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    transfer: bool = False  # each cell's policy plays in every other cell too
