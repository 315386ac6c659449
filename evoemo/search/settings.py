"""The search, as an experiment describes it."""

from typing import Annotated, Literal

from pydantic import Field

from evoemo.policy.policy import Adaptation
from evoemo.settings import Count, Number, Positive, Settings, Share, Whole

FEWEST_EACH = 2  # negotiations of a finalist, in a round of the race


class SearchSettings(Settings):
    method: str = "guided"
    population: Annotated[Whole, Field(ge=2, le=10_000)] = 20
    generations: Annotated[Whole, Field(ge=1, le=9_999)] = 5
    scenarios_per_policy: Annotated[Count, Field(le=10_000)] = 5
    patience: Count | None = 5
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
    race: Annotated[Whole, Field(ge=0, le=1_000_000)] | None = None  # its most negotiations; None: one generation's
    start_from: str | None = None  # a run whose population is the first generation
    prior: str | None = None  # a run whose negotiations are the guided search's first evidence
    prior_weight: Annotated[Share, Field(gt=0)] = 1
