"""NSGA-II over reward and honesty. It keeps the whole front, not one winner."""

from collections.abc import Sequence

import numpy as np

from evoemo.policy import Policy
from evoemo.search import breeding
from evoemo.search.evidence import Evidence, add_evidence, no_evidence
from evoemo.search.fronts import sort_fronts
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.guided import GuidedSearch, one_thread
from evoemo.search.population import PopulationState
from evoemo.search.posterior import fit_posterior
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings
from evoemo.search.update import update_genomes
from evoemo.seeds import derive


class ParetoState(PopulationState):
    honesty: Evidence | None = None  # as `evidence`, with honesty in place of the reward


class ParetoSearch(GuidedSearch):
    """Scores are noisy, so the parents play again beside their offspring, and NSGA-II keeps the better half of both."""

    state_type = ParetoState
    warm_starts = ("start_from",)
    returns_front = True
    state: ParetoState

    @staticmethod
    def most_returned(settings: SearchSettings) -> int:
        return max(settings.population // 2, 1)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        played, policies = members_of(self.state.upcoming, records), self.ask()
        members = [played[index] for front in sort_fronts([(m.fitness, m.honesty) for m in played]) for index in front]
        kept = members[: self.most_returned(self.settings)]
        reward = add_evidence(self._evidence, policies, records)
        honesty = add_evidence(self.state.honesty or no_evidence(reward.states), policies, records, "honesty")
        leader = max(m.fitness or 0.0 for m in kept) + max(m.honesty or 0.0 for m in kept)
        upcoming = [m.genome for m in kept] + self._offspring(kept, reward, honesty)
        self._advance(members, upcoming, leader, evidence=reward, honesty=honesty)

    def _offspring(self, kept: Sequence[Member], reward: Evidence, honesty: Evidence) -> list[Genome]:
        """Each child gets the Bayesian update for its own blend of the two aims, from all reward to all honesty."""
        settings, born = self.settings, self.state.generation + 1
        count = settings.population - len(kept)
        # Ranks stand in for fitness, which makes selection follow NSGA-II's crowded comparison.
        parents = [Member(genome=member.genome, fitness=-rank) for rank, member in enumerate(kept)]
        children = breeding.offspring(parents, {}, settings, count, born, self.seed)
        rng, blend = np.random.default_rng(derive(self.seed, "draws", born)), np.linspace(0, 1, count)[:, None]
        draws = (1 - blend) * fit_posterior(reward).sample(rng, count) + blend * fit_posterior(honesty).sample(
            rng, count
        )
        return update_genomes(children, draws, reward.dynamics(), settings)

    def ranked(self) -> list[Policy]:
        kept = self.state.evaluated[: self.most_returned(self.settings)]
        return [as_policy(member.genome, self.settings) for member in kept]
