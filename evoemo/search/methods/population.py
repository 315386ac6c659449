"""What the searches that breed a population share: their state, and their stopping rule."""

from collections.abc import Sequence
from typing import ClassVar

from evoemo.policy import Policy
from evoemo.search.breeding.generations import initial_population
from evoemo.search.breeding.genome import Genome, Member, as_policy
from evoemo.search.learning.evidence import Evidence
from evoemo.search.search import Search, SearchState, StartingPoint
from evoemo.search.wording.contest import WordingPool
from evoemo.seeds import derive

MIN_GAIN = 0.01


class PopulationState(SearchState):
    best: float | None = None  # the best that any generation's leader seemed


class PopulationSearch(Search):
    state_type: ClassVar[type[SearchState]] = PopulationState
    warm_starts: ClassVar[tuple[str, ...]] = ("start_from",)
    state: PopulationState

    def first_state(self, start: StartingPoint) -> SearchState:
        genomes = initial_population(self.settings, derive(self.seed, "founders"), start.states, start.genomes)
        return self.state_type(upcoming=(*genomes,))

    def ask(self) -> list[Policy]:
        """The whole population, elites too: last generation's score may have been luck."""
        return [*map(self._policy, self.state.upcoming)]

    def _policy(self, genome: Genome) -> Policy:
        return as_policy(genome, self.settings)

    def _advance(
        self,
        members: Sequence[Member],
        upcoming: Sequence[Genome],
        *,
        idle: bool,
        **more: Evidence | WordingPool | float,
    ) -> None:
        self.state = type(self.state)(
            generation=self.state.generation + 1,
            idle=self.state.idle + 1 if idle else 0,
            evaluated=(*members,),
            upcoming=(*upcoming,),
            **more,
        )

    def _advance_by_leader(
        self, members: Sequence[Member], upcoming: Sequence[Genome], leader: float, **more: Evidence
    ) -> None:
        """The paper's rule: a generation is idle unless its leader beats all earlier ones by `MIN_GAIN`."""
        best = leader if self.state.best is None else self.state.best
        idle = self.state.best is not None and leader - best < MIN_GAIN
        self._advance(members, upcoming, idle=idle, best=max(best, leader), **more)
