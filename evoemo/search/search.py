"""What every search method shares: its state, its interface and its stopping rule."""

from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Protocol

from evoemo.policy.policy import Policy
from evoemo.search.evidence import Evidence
from evoemo.search.genome import Genome, Member, as_policy
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings
from evoemo.settings import Settings

MIN_GAIN = 0.01


class Generation(Settings):
    generation: int
    best: float
    mean: float
    spread: float  # the standard deviation of the policies' fitness


class SearchState(Settings):
    last: Generation | None = None
    record: float | None = None  # the best that any generation's leader seemed
    idle: int = 0  # generations in a row that raised the record by less than MIN_GAIN
    evaluated: tuple[Member, ...] = ()  # the last generation, best first
    upcoming: tuple[Genome, ...]
    evidence: Evidence | None = None
    honesty: Evidence | None = None  # the same, with honesty in place of the reward


class Search(Protocol):
    def __init__(self, settings: SearchSettings, seed: int, state: SearchState) -> None: ...

    @staticmethod
    def first_state(
        settings: SearchSettings, seed: int, inherited: Sequence[Genome] = (), prior: Evidence | None = None
    ) -> SearchState: ...

    @property
    def generation(self) -> int: ...

    @property
    def finished(self) -> bool: ...

    def ask(self) -> list[Policy]: ...

    def tell(self, records: Sequence[Record]) -> None: ...

    def ranked(self) -> list[Policy]:
        """The candidates for the final race, best first, without the mostly void ones."""

    def state(self) -> SearchState: ...


class PopulationSearch:
    """The bookkeeping of a search that replaces its population each generation."""

    def __init__(self, settings: SearchSettings, seed: int, state: SearchState) -> None:
        self._settings = settings
        self._seed = seed
        self._state = state

    @property
    def generation(self) -> int:
        return self._state.last.generation + 1 if self._state.last else 0

    @property
    def finished(self) -> bool:
        patience = self._settings.patience
        return self.generation >= self._settings.generations or (patience is not None and self._state.idle >= patience)

    def ask(self) -> list[Policy]:
        """The whole population, elites too: last generation's score may have been luck."""
        return [as_policy(genome, self._settings) for genome in self._state.upcoming]

    def state(self) -> SearchState:
        return self._state

    def _advance(
        self, members: Sequence[Member], upcoming: Sequence[Genome], leader: float, evidence: Evidence | None = None
    ) -> None:
        scores = [member.fitness for member in members if member.fitness is not None] or [0.0]
        record = self._state.record
        self._state = SearchState(
            last=Generation(generation=self.generation, best=max(scores), mean=fmean(scores), spread=pstdev(scores)),
            record=leader if record is None else max(record, leader),
            idle=self._state.idle + 1 if record is not None and leader - record < MIN_GAIN else 0,
            evaluated=(*members,),
            upcoming=(*upcoming,),
            evidence=evidence,
        )
