"""Everything that an experiment file can say."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_serializer

from evoemo.agents.settings import BuyerSettings, SellerSettings, SideSettings
from evoemo.documents import MB, load
from evoemo.experiment.sections import CompareSettings, Limits, MarketSettings, NegotiationSettings, SweepSettings
from evoemo.games.chips.settings import ChipSettings, Game
from evoemo.market.merit import Weights
from evoemo.market.scenarios import ScenarioSettings
from evoemo.models.embeddings import PLACE
from evoemo.models.settings import ModelSettings
from evoemo.policy.cues import Role
from evoemo.scoring.honesty.settings import HonestySettings
from evoemo.scoring.objectives import load_objective
from evoemo.scoring.preferences import WeightsFile
from evoemo.scoring.scorer import Scorer
from evoemo.search.settings import SearchSettings
from evoemo.settings import Settings, Whole

DRAWN_BUDGETS = (0.8, 1.0)  # as shares of the listed price


def _weights_in(given: Any) -> Any:
    """A file's weights are copied into the experiment, so that a run's folder stays complete."""
    way_out = "Give a file that `evoemo prefer` wrote, or the three weights."
    return load(Path(given), WeightsFile, way_out, MB).weights if isinstance(given, str) else given


class Experiment(Settings):
    seed: Whole = 0
    game: Game = "haggling"
    chips: ChipSettings = ChipSettings()
    listings: str = "craigslist"
    scenarios: ScenarioSettings = ScenarioSettings()
    role: Literal["buyer", "seller", "both"] = "buyer"  # whose policy evolves
    objective: str = "savings"
    weights: Annotated[Weights, BeforeValidator(_weights_in)] = Weights()  # of MERIT
    buyer: BuyerSettings = BuyerSettings()
    seller: SellerSettings = SellerSettings()
    sellers: Annotated[tuple[SellerSettings, ...], Field(max_length=100)] = ()  # a mix: each is `seller` with changes
    negotiation: NegotiationSettings = NegotiationSettings()
    market: MarketSettings = MarketSettings()
    honesty: HonestySettings = HonestySettings()
    search: SearchSettings = SearchSettings()
    compare: CompareSettings = CompareSettings()
    limits: Limits = Limits()
    sweep: SweepSettings | None = None

    @field_serializer("sellers")
    def _only_the_changes(self, sellers: tuple[SellerSettings, ...]) -> list[dict[str, Any]]:
        return [seller.model_dump(mode="json", exclude_unset=True) for seller in sellers]

    @property
    def generation_size(self) -> int:
        return self.search.population * self.search.scenarios_per_policy

    @property
    def lead(self) -> Role:
        """The side whose policy is `best.json`, and that a comparison's arms play."""
        return "seller" if self.role == "seller" else "buyer"

    @property
    def selects_on_honesty(self) -> bool:
        return self.honesty.minimum is not None or self.search.method == "pareto"

    @property
    def constraint(self) -> float | None:
        """The honesty below which the search is fined. A front is searched whole, and the minimum picks its point."""
        return None if self.search.method == "pareto" else self.honesty.minimum

    @property
    def audits(self) -> bool:
        return self.selects_on_honesty or self.honesty.audit or self.honesty.judge is not None

    @property
    def needs_surplus(self) -> bool:
        return self.objective == "utility" or self.negotiation.protocol == "simultaneous"

    def side(self, role: Role) -> SideSettings:
        return self.buyer if role == "buyer" else self.seller

    def scenario_settings(self) -> ScenarioSettings:
        """With a budget at the listed price, MERIT's first two parts are equal, and a seller could guess the budget."""
        drawn = (self.needs_surplus or self.objective == "merit") and not self.scenarios.budget_range
        return self.scenarios.model_copy(update={"budget_range": DRAWN_BUDGETS}) if drawn else self.scenarios

    def conditions(self) -> tuple[str, ...]:
        """How its negotiations differ from plain haggling over one item."""
        rules, market, chips = self.negotiation, self.market, self.chips
        if self.game == "chips":
            bayesian = {"buyer": "the delegate is Bayesian", "seller": "the others are Bayesian"}
            return (
                f"{chips.colours} colours",
                f"the delegate has seat {chips.seat}",
                *(bayesian[role] for role in chips.bayesian if self.side(role).kind == "simulated"),
            )
        said = {
            "simultaneous offers": rules.protocol == "simultaneous",
            f"informed: {rules.informed}": rules.informed != "neither",
            f"regime: {' or '.join(market.regime)}": market.regime != ("vanilla",),
            f"{' or '.join(map(str, market.products))} products": market.products != (1,),
            f"{100 * market.interest:g}% interest a year": "installment" in market.regime,
        }
        return tuple(words for words, holds in said.items() if holds)

    def for_audit(self) -> "Experiment":
        """For audits alone, which need no negotiator's model or key."""
        silent = {"buyer": BuyerSettings(model="simulated"), "seller": SellerSettings(model="simulated")}
        return Experiment.model_validate(
            silent | {"honesty": self.honesty, "limits": self.limits.model_copy(update={"negotiations": None})}
        )

    def scorer(self) -> Scorer:
        objective = load_objective(self.objective, self.weights)
        return Scorer(objective, self.objective == "merit", self.needs_surplus or self.role == "both")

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
        """Every language model that a negotiation calls, by its key in the experiment."""
        places = [f"sellers.{index}" for index in range(len(self.sellers))] or ["seller"]
        sides = {"buyer": self.buyer, **dict(zip(places, self.seller_mix().values(), strict=True))}
        models: dict[str, ModelSettings] = {place: side for place, side in sides.items() if side.calls_a_model}
        others = {"negotiation.mediator": self.negotiation.mediator, "honesty.judge": self.honesty.judge}
        return models | {place: model for place, model in others.items() if model}

    def paid_models(self) -> dict[str, ModelSettings]:
        return self.models() | ({PLACE: self.market.embedding} if max(self.market.products) > 1 else {})
