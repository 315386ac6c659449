"""Everything that an experiment file can say."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, field_serializer, model_validator

from evoemo.agents.settings import BuyerSettings, SellerSettings
from evoemo.market.scenarios import ScenarioSettings
from evoemo.models.settings import ModelSettings
from evoemo.search.settings import SearchSettings
from evoemo.settings import Count, Positive, Settings, Share, Whole, as_list
from evoemo.stats.significance import Correction


def _model_by_name(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


class NegotiationSettings(Settings):
    max_turns: Annotated[Count, Field(le=200)] = 30
    mediator: Annotated[ModelSettings | None, BeforeValidator(_model_by_name)] = None


class Limits(Settings):
    workers: Annotated[Count, Field(le=1024)] = 16
    negotiations: Count | None = None
    dollars: Positive | None = None
    timeout: Annotated[Positive, Field(le=86_400)] = 60
    outage: Annotated[Positive, Field(le=604_800)] = 600
    void: Share = 0.5  # the run stops when more than this share of negotiations is void
    scheduler: str | None = None  # a Dask scheduler's address


class CompareSettings(Settings):
    repeats: Annotated[Count, Field(le=1000)] = 1
    correction: Correction = "holm"
    policies: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()  # files of further arms


class SweepSettings(Settings):
    seeds: Annotated[tuple[Whole, ...], Field(min_length=1, max_length=1000)] = (0, 1, 2, 3, 4)
    grid: dict[str, Annotated[tuple[JsonValue, ...], Field(min_length=1)]] = Field(default_factory=dict)
    # Named sets of changes, for settings that vary together. Each is crossed with the grid.
    variants: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)


class Experiment(Settings):
    seed: Whole = 0
    listings: str = "craigslist"
    scenarios: ScenarioSettings = ScenarioSettings()
    objective: str = "savings"
    buyer: BuyerSettings = BuyerSettings()
    seller: SellerSettings = SellerSettings()
    sellers: Annotated[tuple[SellerSettings, ...], Field(max_length=100)] = ()  # a mix: each is `seller` with changes
    negotiation: NegotiationSettings = NegotiationSettings()
    search: SearchSettings = SearchSettings()
    compare: CompareSettings = CompareSettings()
    limits: Limits = Limits()
    sweep: SweepSettings | None = None

    @field_serializer("sellers")
    def _only_the_changes(self, sellers: tuple[SellerSettings, ...]) -> list[dict[str, Any]]:
        return [seller.model_dump(mode="json", exclude_unset=True) for seller in sellers]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.seller_mix()) < len(self.sellers):
            raise ValueError("sellers: two have the same name. Give each its own.")
        if mediator := self.negotiation.mediator:
            if mediator.kind == "simulated":
                raise ValueError("negotiation.mediator must be a language model, not simulated.")
            if not any(seller.calls_a_model for seller in self.seller_mix().values()):
                raise ValueError("negotiation.mediator needs a seller that is a language model. Set one, or remove it.")
        if self.search.prior and self.search.method != "guided":
            raise ValueError("search.prior needs search.method: guided. Set that, or use search.start_from.")
        if self.limits.negotiations is not None and self.limits.negotiations < self.generation_size:
            raise ValueError(
                f"limits.negotiations is {self.limits.negotiations}, but one generation takes {self.generation_size}. "
                "Raise it, or lower search.population or search.scenarios_per_policy."
            )
        return self

    @property
    def generation_size(self) -> int:
        return self.search.population * self.search.scenarios_per_policy

    def seller_mix(self) -> dict[str, SellerSettings]:
        """Every seller that the buyer faces, by label."""
        sellers = [
            self.seller.model_copy(
                update={"name": f"seller {number}"} | {key: getattr(one, key) for key in one.model_fields_set}
            )
            for number, one in enumerate(self.sellers, 1)
        ]
        return {seller.label: seller for seller in sellers or [self.seller]}

    def models(self) -> dict[str, ModelSettings]:
        """Every language model that is called, by its key in the experiment."""
        places = [f"sellers.{index}" for index in range(len(self.sellers))] or ["seller"]
        sides = {"buyer": self.buyer, **dict(zip(places, self.seller_mix().values(), strict=True))}
        models: dict[str, ModelSettings] = {place: side for place, side in sides.items() if side.calls_a_model}
        return models | ({"negotiation.mediator": self.negotiation.mediator} if self.negotiation.mediator else {})
