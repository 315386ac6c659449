"""What the searches that breed a population share: their state, and their stopping rule."""

from collections.abc import Sequence
from math import inf
from typing import ClassVar

from evoemo.policy import Policy
from evoemo.search.breeding.generations import initial_population
from evoemo.search.breeding.genome import Genome, Member, as_policy
from evoemo.search.learning.evidence import Evidence
from evoemo.search.search import Search, SearchState, StartingPoint
from evoemo.seeds import derive

MIN_GAIN = 0.01


class PopulationState(SearchState):
    best: float | None = None  # the best that any generation's leader seemed
    idle: int = 0  # generations in a row that raised it by less than MIN_GAIN


class PopulationSearch(Search):
    state_type: ClassVar[type[SearchState]] = PopulationState
    warm_starts: ClassVar[tuple[str, ...]] = ("start_from",)
    state: PopulationState

    def first_state(self, start: StartingPoint) -> SearchState:
        genomes = initial_population(self.settings, derive(self.seed, "founders"), start.states, start.genomes)
        return self.state_type(upcoming=(*genomes,))

    @property
    def finished(self) -> bool:
        return super().finished or self.state.idle >= (self.settings.patience or inf)

    def ask(self) -> list[Policy]:
        """The whole population, elites too: last generation's score may have been luck."""
        return [as_policy(genome, self.settings) for genome in self.state.upcoming]

    def _advance(self, members: Sequence[Member], upcoming: Sequence[Genome], leader: float, **more: Evidence) -> None:
        best = self.state.best
        self.state = type(self.state)(
            generation=self.state.generation + 1,
            best=leader if best is None else max(best, leader),
            idle=self.state.idle + 1 if best is not None and leader - best < MIN_GAIN else 0,
            evaluated=(*members,),
            upcoming=(*upcoming,),
            **more,
        )
