"""The part of an experiment that games read."""

from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field, field_serializer, model_validator

from evoemo.agents.settings import BuyerSettings, SellerSettings, SideSettings
from evoemo.games.chips.rules import COLOURS, SEATS
from evoemo.market import Regime, ScenarioSettings, TableSettings, Weights
from evoemo.models import ModelSettings, NamedModel
from evoemo.models.embeddings import DEFAULT_EMBEDDING
from evoemo.models.endpoints import left_behind
from evoemo.negotiation import Informed
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.protocols.registry import PROTOCOLS
from evoemo.policy import Role
from evoemo.policy.states import STATE_SETS, OwnStates, StateSettings, StateTable, build_states
from evoemo.settings import Count, Settings, Several, Share, name_or, one_of

DRAWN_BUDGETS = (0.8, 1.0)  # as shares of the listed price


class ChipSettings(Settings):
    colours: Annotated[Count, Field(ge=2, le=len(COLOURS))] = 3
    seat: Annotated[Count, Field(le=SEATS)] = 1  # that of the `buyer`; the `seller` plays the other two
    bayesian: Several[Role] = ()  # simulated sides that play so


class NegotiationSettings(Settings):
    protocol: Annotated[str, one_of(PROTOCOLS)] = "alternating"
    max_turns: Annotated[Count, Field(le=200)] = Field(default_factory=lambda own: PROTOCOLS[own["protocol"]].max_turns)
    informed: Informed = "neither"
    mediator: NamedModel | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("max_turns") is None:
            return {key: value for key, value in given.items() if key != "max_turns"}
        return given

    @property
    def has_default_turns(self) -> bool:
        return self.max_turns == PROTOCOLS[self.protocol].max_turns

    def rules(self) -> NegotiationProtocol:
        return PROTOCOLS[self.protocol](self.max_turns, self.informed)


class MarketSettings(Settings):
    regime: Annotated[Several[Regime], Field(min_length=1)] = ("vanilla",)
    products: Annotated[Several[Annotated[Count, Field(le=10)]], Field(min_length=1)] = (1,)
    interest: Share = 0.12  # a year
    embedding: NamedModel = ModelSettings(model=DEFAULT_EMBEDDING)

    @property
    def has_substitutes(self) -> bool:
        return max(self.products) > 1

    def kinds(self) -> list[tuple[Regime, int]]:
        return list(product(dict.fromkeys(self.regime), dict.fromkeys(self.products)))


class GameSettings(TableSettings):
    game: str = "haggling"
    states: Annotated[str | dict[str, StateSettings], name_or(STATE_SETS, OwnStates)] = "ekman"
    chips: ChipSettings = ChipSettings()
    listings: str = "craigslist"
    scenarios: ScenarioSettings = ScenarioSettings()
    role: Literal["buyer", "seller", "both"] = "buyer"  # whose policy evolves
    objective: str = "savings"
    weights: Weights = Weights()  # of MERIT
    buyer: BuyerSettings = BuyerSettings()
    seller: SellerSettings = SellerSettings()
    sellers: Annotated[tuple[SellerSettings, ...], Field(max_length=100)] = ()  # a mix: each is `seller` with changes
    negotiation: NegotiationSettings = NegotiationSettings()
    market: MarketSettings = MarketSettings()

    @field_serializer("sellers")
    def _only_the_changes(self, sellers: tuple[SellerSettings, ...]) -> list[dict[str, Any]]:
        return [seller.model_dump(mode="json", exclude_unset=True) for seller in sellers]

    @property
    def needs_surplus(self) -> bool:
        return self.objective == "utility" or self.negotiation.rules().public_ranges

    @property
    def table(self) -> TableSettings:
        return TableSettings(**{key: getattr(self, key) for key in TableSettings.model_fields})

    @property
    def state_table(self) -> StateTable:
        return build_states(self.states)

    @property
    def state_names(self) -> tuple[str, ...]:
        """In the order of a matrix's rows."""
        return STATE_SETS[self.states] if isinstance(self.states, str) else (*self.states,)

    def instructions_for(self, role: Role) -> dict[str, str]:
        own = self.side(role).instructions
        return {name: own.get(name, state.instruction) for name, state in self.state_table.items()}

    def side(self, role: Role) -> SideSettings:
        return self.buyer if role == "buyer" else self.seller

    def sides(self) -> dict[str, SideSettings]:
        """The buyer and every seller, by their keys in the experiment."""
        return {"buyer": self.buyer, **self.seller_places()}

    def sides_of(self, role: Role) -> dict[str, SideSettings]:
        return {place: side for place, side in self.sides().items() if side.role == role}

    @property
    def sells_in_prose(self) -> bool:
        """Whether the mediator reads a seller that is a language model. It doesn't if it is there for a buying bot."""
        return bool(self.negotiation.mediator) and not self.buyer.needs_mediator

    def scenario_settings(self) -> ScenarioSettings:
        """With a budget at the listed price, MERIT's first two parts are equal, and a seller could guess the budget."""
        drawn = (self.needs_surplus or self.objective == "merit") and not self.scenarios.budget_range
        return self.scenarios.model_copy(update={"budget_range": DRAWN_BUDGETS}) if drawn else self.scenarios

    def seller_mix(self) -> dict[str, SellerSettings]:
        """Every seller that the buyer faces, by label."""
        sellers = [self._seller_with(changes, f"seller {n}") for n, changes in enumerate(self.sellers, 1)]
        return {seller.label: seller for seller in sellers or [self.seller]}

    def short_names(self) -> dict[str, str]:
        """By label: each seller's own name, where that is enough to tell it from the others."""
        names = {label: seller.name or label for label, seller in self.seller_mix().items()}
        return names if len({*names.values()}) == len(names) else {label: label for label in names}

    def _seller_with(self, changes: SellerSettings, name: str) -> SellerSettings:
        own, shared = {key: getattr(changes, key) for key in changes.model_fields_set}, vars(self.seller)
        reset = left_behind(shared, shared | own) if own.keys() & {"model", "api_base", "http"} else ()
        return self.seller.model_copy(update={"name": name} | {key: getattr(changes, key) for key in reset} | own)

    def seller_places(self) -> dict[str, SellerSettings]:
        """The same, by their keys in the experiment."""
        places = [f"sellers.{index}" for index in range(len(self.sellers))] or ["seller"]
        return dict(zip(places, self.seller_mix().values(), strict=True))
