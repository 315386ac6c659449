"""The search of the EvoEmo paper."""

from collections import defaultdict
from collections.abc import Sequence

from evoemo.policy import Policy
from evoemo.search.breeding.generations import elites, offspring
from evoemo.search.breeding.genome import as_policy, members_of
from evoemo.search.methods.population import PopulationSearch
from evoemo.search.record import Record


class GeneticSearch(PopulationSearch):
    def tell(self, records: Sequence[Record]) -> None:
        settings, born = self.settings, self.state.generation + 1
        members = members_of(self.state.upcoming, records, settings.aim)
        members.sort(key=lambda member: (member.fitness is None, -(member.fitness or 0)))
        played: dict[str, list[list[int]]] = defaultdict(list)
        for one in records:
            if one.scores:
                played[one.policy].append(
                    [members[0].genome.states.index(emotion) for emotion in one.emotions if emotion]
                )
        kept = elites(members, settings)
        upcoming = kept + offspring(members, played, settings, settings.population - len(kept), born, self.seed)
        self._advance_by_leader(members, upcoming, members[0].fitness or 0.0)

    def ranked(self) -> list[Policy]:
        members = [member for member in self.state.evaluated if member.fitness is not None] or self.state.evaluated
        return [as_policy(member.genome, self.settings) for member in members]
