"""The search, as an experiment describes it."""

from typing import Annotated, Literal

from pydantic import Field

from evoemo.policy.policy import Adaptation
from evoemo.settings import Count, Number, Positive, Settings, Share, Whole

Aim = Literal["mean", "worst"]
FEWEST_EACH = 2  # negotiations of a finalist, in a round of the race
MOST_GENERATIONS = 9_999
USUAL_RACE, RACE_FROM = 40, 500  # negotiations, and the least budget that gets them


class SearchSettings(Settings):
    method: str = "guided"
    population: Annotated[Whole, Field(ge=2, le=10_000)] = 20
    generations: Annotated[Whole, Field(ge=1, le=MOST_GENERATIONS)] | None = None  # None: what the budget buys
    scenarios_per_policy: Annotated[Count, Field(le=10_000)] = 5
    patience: Count | None = 5
    aim: Aim = "mean"  # of the sellers
    selection: Literal["softmax", "tournament"] = "softmax"
    elitism: Annotated[Number, Field(ge=0, lt=1)] = 0.25  # ρ
    crossover: Share = 0.7  # p_c
    mutation: Share = 0.1  # p_m
    retention: Share = 0.6  # λ_b; 1 turns the Bayesian update off
    smoothing: Positive = 0.1  # a
    transition_temperature: Annotated[Number, Field(ge=0.05, le=10)] = 0.9  # T
    schedule: Literal["evolved", "default", "constant"] = "evolved"
    opening: Literal["evolved", "neutral"] | None = None  # None: the method's own
    reactive: bool = False
    adaptation: Adaptation = 0
    finalists: Annotated[Count, Field(le=100)] = 4  # 1 means no race
    race: Annotated[Whole, Field(ge=0, le=1_000_000)] | Literal["auto"] | None = None  # its most negotiations
    start_from: str | None = None  # a run whose population is the first generation
    prior: str | None = None  # a run whose negotiations are the guided search's first evidence
    prior_weight: Annotated[Share, Field(gt=0)] = 1

    def race_wanted(self, budget: int | None) -> int:
        """On a small budget, a race would tell a search that keeps evidence less than more generations."""
        if self.race == "auto":
            return USUAL_RACE if budget is None or budget >= RACE_FROM else 0
        return self.population * self.scenarios_per_policy if self.race is None else self.race
