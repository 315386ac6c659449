"""The interface of a search. It does no I/O: the caller plays what it asks for, and stores its state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from pydantic import Field

from evoemo.policy import EMOTIONS, Policy, Wording
from evoemo.search.breeding.genome import Genome, Member
from evoemo.search.learning.evidence import Evidence
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings
from evoemo.search.wording.contest import Proposal, WordingPool
from evoemo.settings import Settings


class SearchState(Settings):
    """All that a search remembers. A member adds its own fields, and may leave these empty but for the first."""

    generation: int = 0  # how many it has been told of
    idle: int = 0  # the latest in a row after which more seemed to promise little
    evaluated: tuple[Member, ...] = ()  # the last generation, best first, for plots and `search.start_from`
    upcoming: tuple[Genome, ...] = ()
    wordings: WordingPool = Field(WordingPool(), exclude_if=lambda pool: pool == WordingPool())
    evidence: Evidence | None = Field(None, exclude=True)  # it is rebuilt from the transcripts

    def is_settled(self, settings: SearchSettings) -> bool:
        return settings.patience is not None and self.idle >= settings.patience


@dataclass(frozen=True)
class StartingPoint:
    states: tuple[str, ...] = EMOTIONS
    genomes: tuple[Genome, ...] = ()  # from `search.start_from`
    prior: Evidence | None = None


class Search(Protocol):
    state_type: ClassVar[type[SearchState]]
    warm_starts: ClassVar[tuple[str, ...]] = ()  # which it takes of `start_from` and `prior`
    returns_front: ClassVar[bool] = False  # of reward against honesty, in place of one winner
    keeps_evidence: ClassVar[bool] = False  # then its ranking rests on far more negotiations than a race has
    takes_wordings: ClassVar[bool] = False  # from `search.writer`
    usual_generations: ClassVar[int] = 5  # where neither they nor a budget are given
    opening: ClassVar[str] = "neutral"  # the default of `search.opening`
    settings: SearchSettings
    seed: int
    state: Any  # a `state_type`, which `tell` replaces

    def __init__(self, settings: SearchSettings, seed: int, start: SearchState | StartingPoint) -> None:
        self.settings, self.seed = settings.model_copy(update={"opening": settings.opening or self.opening}), seed
        self.state = start if isinstance(start, SearchState) else self.first_state(start)

    def first_state(self, start: StartingPoint) -> SearchState: ...

    @property
    def finished(self) -> bool:
        return bool(
            self.state.is_settled(self.settings)
            or self.state.generation >= (self.settings.generations or self.usual_generations)
        )

    def ask(self) -> list[Policy]:
        """`settings.population` policies, each with an id of its own."""

    def tell(self, records: Sequence[Record]) -> None: ...

    def to_rewrite(self, count: int) -> list[Wording]:
        """Before `ask`. Each has a new text's id, and the text to start from, unless that is the run's own."""
        return []

    def add_wordings(self, proposals: Sequence[Proposal]) -> None:
        """What the writer made of those."""
        return

    def ranked(self) -> list[Policy]:
        """The candidates for the final race, best first, without the mostly void ones."""

    @staticmethod
    def default_sizes() -> Mapping[str, int | str]:
        """Its own defaults in place of the paper's."""
        return {}

    @staticmethod
    def most_returned(settings: SearchSettings) -> int:
        return 1
