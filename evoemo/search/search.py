"""What every search method shares: its settings, what it is told, and what it remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import Field

from evoemo.policy.emotions import Emotion
from evoemo.policy.policy import Policy, Schedule, Transitions
from evoemo.settings import Count, Number, Positive, Settings, Share, Whole

MIN_GAIN = 0.01


class SearchSettings(Settings):
    method: Literal["genetic"] = "genetic"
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
    finalists: Annotated[Count, Field(le=100)] = 4  # 1 means no race
    race: Annotated[Whole, Field(ge=0, le=1_000_000)] | None = None  # its most negotiations; None: one generation's
    start_from: str | None = None  # a run whose population is the first generation


class Genome(Settings):
    id: str
    born: int
    matrix: Transitions  # P, before the transition temperature
    schedule: Schedule
    parents: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()


class Member(Settings):
    """A genome, and how it did in one generation."""

    genome: Genome
    fitness: float | None  # None if most of its negotiations were void


class Generation(Settings):
    generation: int
    best: float
    mean: float
    spread: float  # the standard deviation of the policies' fitness


class SearchState(Settings):
    last: Generation | None = None
    record: float | None = None  # the best fitness of any generation
    idle: int = 0  # generations in a row that raised the record by less than MIN_GAIN
    evaluated: tuple[Member, ...] = ()  # the last generation, best first
    upcoming: tuple[Genome, ...]


@dataclass(frozen=True, slots=True)
class Record:
    """One negotiation, as a search learns of it."""

    policy: str
    scenario: str
    emotions: tuple[Emotion | None, ...]
    scores: dict[str, float] | None  # None if it was void


class Search(Protocol):
    @property
    def generation(self) -> int: ...

    @property
    def finished(self) -> bool: ...

    def ask(self) -> list[Policy]: ...

    def tell(self, records: Sequence[Record]) -> None: ...

    def ranked(self) -> list[Policy]:
        """The last generation's policies, best first, without the mostly void ones."""

    def state(self) -> SearchState: ...
