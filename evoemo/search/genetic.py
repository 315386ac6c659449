"""The search of the EvoEmo paper."""

from collections import defaultdict
from collections.abc import Sequence

from evoemo.policy.emotions import INDEX
from evoemo.policy.policy import Policy
from evoemo.search import breeding
from evoemo.search.evidence import Evidence
from evoemo.search.genome import Genome, as_policy, members_of
from evoemo.search.record import Record
from evoemo.search.search import PopulationSearch, SearchState
from evoemo.search.settings import SearchSettings
from evoemo.seeds import derive


class GeneticSearch(PopulationSearch):
    @staticmethod
    def first_state(
        settings: SearchSettings, seed: int, inherited: Sequence[Genome] = (), prior: Evidence | None = None
    ) -> SearchState:
        return SearchState(upcoming=(*breeding.initial_population(settings, derive(seed, "founders"), inherited),))

    def tell(self, records: Sequence[Record]) -> None:
        settings, born = self._settings, self.generation + 1
        members = members_of(self._state.upcoming, records)
        members.sort(key=lambda member: (member.fitness is None, -(member.fitness or 0)))
        played: dict[str, list[list[int]]] = defaultdict(list)
        for one in records:
            if one.scores:
                played[one.policy].append([INDEX[emotion] for emotion in one.emotions if emotion])
        elites = breeding.elites(members, settings)
        count, seed = settings.population - len(elites), derive(self._seed, "breed", born)
        upcoming = elites + breeding.offspring(members, played, settings, count, born, seed)
        self._advance(members, upcoming, members[0].fitness or 0.0)

    def ranked(self) -> list[Policy]:
        members = [member for member in self._state.evaluated if member.fitness is not None] or self._state.evaluated
        return [as_policy(member.genome, self._settings) for member in members]
