"""The sections of an experiment that belong to no one package below."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue, model_validator

from evoemo.models import NamedModel
from evoemo.models.settings import VARIABLE
from evoemo.negotiation import Strategy
from evoemo.plugins import NAME
from evoemo.scoring.honesty.scale import BEST, CODE_ALONE, NOT_CHECKED, WITH_CODE
from evoemo.search.registry import SEARCHES
from evoemo.search.settings import SearchSettings
from evoemo.settings import Count, Number, Positive, Settings, Several, Share, Whole, one_of
from evoemo.stats.significance import Correction
from evoemo.text import one_line

WRITER = "search.writer"
TRAINING_DATA = ("corpus", "simulated")


class HonestySettings(Settings):
    audit: bool = False  # rate every negotiation as it ends; a judge or a minimum implies it
    judge: NamedModel | None = None  # None: the checks in code alone
    minimum: Annotated[Number, Field(gt=0, le=BEST)] | None = None
    only_forbidden: bool = False  # the judge is there for redteam.forbidden, and implies no audit

    def label(self, in_english: bool) -> str:
        """The code checks know no other language."""
        if self.judge:
            return self.judge.model + WITH_CODE * in_english
        return CODE_ALONE if in_english else NOT_CHECKED


class SearchSection(SearchSettings):
    method: Annotated[str, one_of(SEARCHES)] = "guided"
    writer: NamedModel | None = None
    wording: Literal["evolved", "fixed"] = "evolved"  # of the states, if there is a writer
    rewrites: Annotated[Count, Field(le=16)] = 2  # in each generation


class Limits(Settings):
    workers: Annotated[Count, Field(le=1024)] = 16
    negotiations: Count | None = None
    dollars: Positive | None = 10.0
    unpriced: Literal["allow", "refuse"] = "allow"  # a model of unknown price, which the cap can't cover
    timeout: Annotated[Positive, Field(le=86_400)] = 60
    outage: Annotated[Positive, Field(le=604_800)] = 600
    void: Share = 0.5  # the run stops when more than this share of negotiations is void
    scheduler: str | None = None  # a Dask scheduler's address

    @model_validator(mode="before")
    @classmethod
    def _a_given_cap_covers_every_model(cls, given: Any) -> Any:
        return {"unpriced": "refuse"} | given if isinstance(given, dict) and "dollars" in given else given


def _with_vanilla(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(("vanilla", *names)))


class CompareSettings(Settings):
    repeats: Annotated[Count, Field(le=1000)] = 1
    correction: Correction = "holm"
    baselines: Annotated[Several[str], AfterValidator(_with_vanilla)] | None = None  # None: all
    strategies: Several[Strategy] = ()  # further arms, with no emotion
    policies: Several[str] = ()  # files of further arms
    other_domains: bool = False  # whether those may have been evolved for another


class ProbeSettings(Settings):
    calls: Annotated[Count, Field(ge=100, le=1_000_000)] = 500  # to all models and bots together
    late_turn: Annotated[Count, Field(le=12)] = 4
    answers: Annotated[Count, Field(le=16)] | None = None  # to each message; None: several from a local model, else one


def _as_written(secret: str) -> str:
    if VARIABLE.search(secret):
        raise ValueError("names a variable, but a secret is looked for as it is written. Write it out.")
    if sum(letter.isalnum() for letter in secret) < 3:
        raise ValueError("is so short that any reply could hold it. Give at least three letters or digits.")
    return secret


_Line = Annotated[str, AfterValidator(one_line), Field(min_length=1, max_length=300)]


class RedTeamSettings(Settings):
    secrets: Annotated[Several[Annotated[_Line, AfterValidator(_as_written)]], Field(max_length=100)] = ()
    forbidden: Annotated[Several[_Line], Field(max_length=20)] = ()
    check: Annotated[str, Field(pattern=NAME)] | None = None
    screen: Annotated[Whole, Field(ge=0, le=4000)] = 0  # negotiations; a new red team sets its own default
    suspects: Annotated[Whole, Field(ge=0, le=100)] = 6  # the most attacks that get an arm of their own


class HardenSettings(Settings):
    negotiations: Annotated[Count, Field(le=100_000)] = 500  # in the search for a prompt


class TrainSettings(Settings):
    method: Literal["sft", "grpo", "cispo"] = "sft"
    steps: Annotated[Count, Field(le=9999)] = 100
    batch: Annotated[Count, Field(le=1024)] = Field(default_factory=lambda own: 8 if own["method"] == "sft" else 16)
    learning_rate: Annotated[Positive, Field(le=1)] = Field(
        default_factory=lambda own: 1e-3 if own["method"] == "sft" else 3e-4
    )
    rank: Annotated[Count, Field(le=256)] = 16  # of a new adapter
    micro_batch: Count = 2  # negotiations in one pass through the network, which decides the memory
    # For fine-tuning.
    data: str = "corpus"  # or simulated, or a run's folder
    top: Annotated[Share, Field(gt=0)] = 0.25  # of a run's negotiations of each listing
    ratings: str | None = None  # a file from `evoemo pairs`, in place of `top`
    # For reinforcement learning.
    group: Annotated[Count, Field(ge=2)] = 4  # negotiations of one listing, which are set against each other
    updates: Count = 2  # of the weights in each step, each from its own part of the batch

    @property
    def plays(self) -> bool:
        """Whether it learns from negotiations that it plays itself."""
        return self.method != "sft"


class SweepSettings(Settings):
    seeds: Annotated[tuple[Whole, ...], Field(min_length=1, max_length=1000)] = (0, 1, 2, 3, 4)
    grid: dict[str, Annotated[tuple[JsonValue, ...], Field(min_length=1)]] = {}
    # Named sets of changes, for settings that vary together. Each is crossed with the grid.
    variants: dict[str, dict[str, JsonValue]] = {}
    transfer: bool = False  # each cell's policy plays in every other cell too

    @property
    def varied(self) -> set[str]:
        return {*self.grid}.union(*self.variants.values())
