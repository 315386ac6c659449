"""The guided search on real traffic, where rewards come late and every poor policy costs something."""

from collections.abc import Collection, Sequence

import numpy as np

from evoemo.policy import Policy, Schedule
from evoemo.search.breeding.genome import Genome, Member, as_policy, members_of
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.features import Paths
from evoemo.search.learning.values import Value
from evoemo.search.methods.guided import GuidedSearch, one_thread
from evoemo.search.search import SearchState, StartingPoint
from evoemo.search.settings import SearchSettings

SETTINGS = SearchSettings(population=10, patience=None, opening="evolved")
DRAWS = 20
HALF_EVEN_AT, LEAST_EVEN = 12, 0.2  # a generation, and a share of the traffic


class LiveSearch(GuidedSearch):
    def __init__(self, seed: int, start: SearchState | StartingPoint, barred: Collection[str] = ()) -> None:
        states = start.states if isinstance(start, StartingPoint) else start.upcoming[0].states
        self._barred = [states.index(state) for state in barred]
        super().__init__(SETTINGS, seed, start)

    @one_thread()
    def learn(self, evidence: Evidence) -> None:
        """From all that is known, which may hold nothing yet of the present generation."""
        own = [record for batch in evidence.batches if not batch.inherited for record in batch.records]
        self._next_generation(members_of(self.state.upcoming, own, self.settings.aim), evidence)

    def _is_void(self, member: Member) -> bool:
        return False

    def _allowed(self, value: Value) -> Value:
        def allowed(paths: Paths, schedules: Sequence[Schedule]) -> Matrix:
            values = value(paths, schedules)
            return np.asarray(values - (2 * np.ptp(values) or 1) * np.isin(paths, self._barred).any(axis=(1, 2)))

        return allowed if self._barred else value

    def _policy(self, genome: Genome) -> Policy:
        return as_policy(genome, self.settings).without([genome.states[row] for row in self._barred])

    @one_thread()
    def traffic(self) -> tuple[list[float], Policy | None]:
        """The chance for each policy of `ask`, and the best of them if there is any evidence.

        A shrinking share is spread evenly. The rest goes to each policy by its chance of being the best.
        """
        policies, evidence = self.ask(), self._evidence
        if not evidence.batches:
            return [1 / len(policies)] * len(policies), None
        posterior, rng = self._posterior(evidence), self._rng(self.state.generation)
        gains = posterior.gains(policies, [posterior.mean, *(posterior.draw(rng) for _ in range(DRAWS))])
        wins = np.bincount(gains[:, 1:].argmax(axis=0), minlength=len(policies)) / DRAWS
        even = max(HALF_EVEN_AT / (HALF_EVEN_AT + self.state.generation), LEAST_EVEN)
        return (even / len(policies) + (1 - even) * wins).tolist(), policies[gains[:, 0].argmax()]
