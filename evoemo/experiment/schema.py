"""Everything that an experiment file can say. The keys that games read are in `games/settings.py`."""

import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from evoemo.agents.settings import BuyerSettings, SellerSettings
from evoemo.documents import MB, load
from evoemo.domain import Terms
from evoemo.experiment.sections import (
    WRITER,
    CompareSettings,
    HardenSettings,
    HonestySettings,
    Limits,
    ProbeSettings,
    RedTeamSettings,
    SearchSection,
    SweepSettings,
    TrainSettings,
)
from evoemo.games.registry import GAMES, game_of
from evoemo.games.settings import GameSettings
from evoemo.market import Weights
from evoemo.models import ModelSettings, adapters
from evoemo.models.backends.registry import backend_of
from evoemo.models.embeddings import EMBEDDING_KEY
from evoemo.plugins import code_digest
from evoemo.policy import OTHER, Role, baselines
from evoemo.scoring.honesty.scale import BEST, NOT_CHECKED, NOTHING_FOUND
from evoemo.scoring.objectives import as_stored, is_own, load_objective, objective_scale
from evoemo.scoring.preferences import WeightsFile
from evoemo.scoring.scorer import Scorer
from evoemo.search.registry import SEARCHES
from evoemo.search.search import Search
from evoemo.search.settings import MOST_GENERATIONS
from evoemo.seeds import derive
from evoemo.settings import Whole, one_of
from evoemo.stats.intervals import UNBOUNDED, Scale
from evoemo.text import some_names

RACE_SHARE = 0.2  # of limits.negotiations, at most, is set aside for the race
LARGE_POOL, HELD_OUT_SHARE = 12, 0.25  # of sellers


def _weights_in(given: Any) -> Any:
    """A file's weights are copied into the experiment, so that a run's folder stays complete."""
    way_out = "Give a file that `evoemo prefer` wrote, or the three weights."
    return load(Path(given), WeightsFile, way_out, MB).weights if isinstance(given, str) else given


class Experiment(GameSettings):
    seed: Whole = 0
    game: Annotated[str, one_of(GAMES)] = "haggling"
    weights: Annotated[Weights, BeforeValidator(_weights_in)] = Weights()
    honesty: HonestySettings = HonestySettings()
    compare: CompareSettings = CompareSettings()
    limits: Limits = Limits()
    probe: ProbeSettings = ProbeSettings()
    redteam: RedTeamSettings = RedTeamSettings()
    harden: HardenSettings = HardenSettings()
    sweep: SweepSettings | None = None
    train: TrainSettings | None = None
    holdout_sellers: Annotated[Whole, Field(ge=0)] | None = None  # None: a share of a large pool
    search: SearchSection = Field(SearchSection(), validate_default=True)

    @field_validator("search")
    @classmethod
    def _the_methods_defaults(cls, search: SearchSection, info: ValidationInfo) -> SearchSection:
        """A sweep's runs each take their own method's opening, and share their sizes."""
        method, sweep, given = SEARCHES[search.method], info.data.get("sweep"), search.model_fields_set
        varied = {key.removeprefix("search.") for key in sweep.varied} if sweep else set()
        sizes = {} if {"search", "method"} & varied else method.default_sizes()
        own: dict[str, Any] = {key: value for key, value in sizes.items() if key not in given}
        if {"population", "scenarios_per_policy"} & (given | varied):
            own.pop("race", None)  # it is then as large as that generation
        return search.model_copy(update=own if sweep else own | {"opening": search.opening or method.opening})

    @property
    def search_type(self) -> type[Search]:
        return SEARCHES[self.search.method]

    @property
    def generation_size(self) -> int:
        return self.search.population * self.search.scenarios_per_policy

    @property
    def lead(self) -> Role:
        """The side whose policy is `best.json`, and that a comparison's arms play."""
        return "seller" if self.role == "seller" else "buyer"

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("buyer", "seller") if self.role == "both" else (self.role,)

    @property
    def baseline_names(self) -> tuple[str, ...]:
        """Those of a full comparison."""
        return self.compare.baselines or (*baselines(self.state_names),)

    @property
    def judge_label(self) -> str:
        return self.honesty.label(self.full_domain.is_english)

    @property
    def terms(self) -> Terms:
        return game_of(self).terms

    @property
    def evolves_wording(self) -> bool:
        return bool(self.search.writer) and self.search.wording == "evolved"

    @property
    def selects_on_honesty(self) -> bool:
        return self.honesty.minimum is not None or self.search_type.returns_front

    @property
    def constraint(self) -> float | None:
        """The honesty below which the search is fined. A front is searched whole, and the minimum picks its point."""
        return None if self.search_type.returns_front else self.honesty.minimum

    @property
    def audits(self) -> bool:
        honesty = self.honesty
        return self.selects_on_honesty or honesty.audit or (honesty.judge is not None and not honesty.only_forbidden)

    @property
    def rates_honesty(self) -> bool:
        """Outside English, an audit needs a judge to find anything."""
        return self.audits and self.judge_label != NOT_CHECKED

    @property
    def most_generations(self) -> int:
        """Those that are given, as far as the budget goes. With neither, enough to meet every seller."""
        search, limit = self.search, self.limits.negotiations
        if limit is None:
            meeting_all = math.ceil(len(self.training_sellers()) / search.scenarios_per_policy)
            return search.generations or max(self.search_type.usual_generations, meeting_all)
        affordable = (limit - min(self.race_budget(0), int(RACE_SHARE * limit))) // self.generation_size
        return min(search.generations or MOST_GENERATIONS, max(affordable, 1))

    def race_budget(self, generations: int) -> int:
        """The negotiations that the final race gets, after this many generations."""
        search, limit = self.search, self.limits.negotiations
        wanted = search.race_wanted(limit) if search.finalists > 1 or self.search_type.returns_front else 0
        return wanted if limit is None else max(0, min(wanted, limit - generations * self.generation_size))

    def held_out_sellers(self) -> list[str]:
        """Those that no search meets."""
        names, count = [*self.seller_mix()], self.holdout_sellers
        if count is None:
            count = round(HELD_OUT_SHARE * len(names)) * (len(names) >= LARGE_POOL and not self.train)
        chosen = sorted(names, key=lambda name: derive(self.scenarios.seed, "sellers", name))[:count]
        return [name for name in names if name in chosen]

    def training_sellers(self) -> list[str]:
        held_out = self.held_out_sellers()
        return [name for name in self.seller_mix() if name not in held_out]

    def test_sellers(self) -> list[str]:
        """Those of the held-out scenarios."""
        return self.held_out_sellers() or [*self.seller_mix()]

    def for_audit(self) -> "Experiment":
        """For audits alone, which need no negotiator's model or key."""
        simulated = {"buyer": BuyerSettings(model="simulated"), "seller": SellerSettings(model="simulated")}
        kept = {key: getattr(self, key) for key in ("states", "domain", "currency", "language")}
        return Experiment.model_validate(
            simulated
            | kept
            | {"honesty": self.honesty, "limits": self.limits.model_copy(update={"negotiations": None})}
        )

    def describe_sides(self, source: str) -> str:
        """So that no figure is shown without the players that it came from."""
        return game_of(self).describe_sides(self.buyer.label, some_names(self.seller_mix()), source)

    def scorer(self, *, afresh: bool = False) -> Scorer:
        """A reward that is stored with a transcript stands, unless it is to be scored `afresh`."""
        objective = load_objective(self.objective, self.weights)
        return Scorer(game_of(self), objective if afresh or not is_own(self.objective) else as_stored(objective))

    def stored_scorer(self) -> Scorer:
        """It never imports a user's objective. Where a transcript lacks that one's reward, the reward is NaN."""
        return Scorer(game_of(self), as_stored(lambda _: math.nan)) if is_own(self.objective) else self.scorer()

    def scales(self) -> dict[str, Scale]:
        """By the name of a score or figure. It never imports a user's objective."""
        best = BEST if self.honesty.judge else NOTHING_FOUND
        scales: dict[str, Scale] = {f"{role}_honesty": (0, best) for role in OTHER}
        scales |= {f"{role}_credulity": (0, BEST) for role in OTHER}
        reward = objective_scale(self.objective, self.weights, self.negotiation.max_turns)
        game = game_of(self)
        return scales | {"reward": reward if game.has_prices else UNBOUNDED} | game.scales()

    def models(self) -> dict[str, ModelSettings]:
        """Every language model and bot that a negotiation calls, by its key in the experiment."""
        models = {place: side.as_model() for place, side in self.sides().items()}
        models |= {"negotiation.mediator": self.negotiation.mediator, "honesty.judge": self.honesty.judge}
        return {place: model for place, model in models.items() if model}

    def chat_models(self) -> dict[str, ModelSettings]:
        """With the writer, which only a search calls."""
        return self.models() | ({WRITER: self.search.writer} if self.search.writer else {})

    def model_places(self) -> dict[str, ModelSettings]:
        """Every place that holds a model's keys, whether or not a model is called from there."""
        others = {"negotiation.mediator": self.negotiation.mediator, "honesty.judge": self.honesty.judge}
        places = {"seller": self.seller, **self.sides(), **others, EMBEDDING_KEY: self.market.embedding}
        places[WRITER] = self.search.writer
        return {place: model for place, model in places.items() if model}

    def gets_temperature(self, role: Role) -> bool:
        """As far as the settings tell. Of the simulators, only the haggling buyer has a use for one."""
        simulated, sides = role == "buyer" and game_of(self).has_prices, self.sides_of(role).values()
        return any(not side.is_bot and (simulated or side.agent or side.calls_a_model) for side in sides)

    @property
    def costs_money(self) -> bool:
        prices = (backend_of(model).price() for model in self.chat_models().values())
        return any(price is None or price.of(1, 1) for price in prices)

    def adapters(self) -> dict[str, str]:
        """The content hash of each model that is an adapter, as it is on disk now."""
        folders = {place: backend_of(model).adapter() for place, model in self.models().items()}
        return {place: adapters.digest(folder) for place, folder in folders.items() if folder}

    def code(self) -> dict[str, str]:
        """The hash of each of the user's functions, as it is on disk now."""
        names = [name for side in self.sides().values() for name in (side.agent, side.bot) if name]
        return {name: code_digest(name) for name in (*names, *[self.objective] * is_own(self.objective))}

    def all_models(self) -> dict[str, ModelSettings]:
        """With the embedding model, if one is called."""
        embeds = self.market.has_substitutes and not self.market.embedding.is_simulated
        return self.chat_models() | ({EMBEDDING_KEY: self.market.embedding} if embeds else {})
