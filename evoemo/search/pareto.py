"""NSGA-II over reward and honesty. It keeps the whole front, not one winner."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoemo.policy import Policy
from evoemo.search.evidence import Evidence, add_evidence
from evoemo.search.fronts import sort_fronts
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.guided import GuidedSearch, one_thread
from evoemo.search.posterior import fit_posterior
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings


class ParetoSearch(GuidedSearch):
    """Scores are noisy, so the parents play again beside their offspring, and NSGA-II keeps the better half of both."""

    warm_starts = ("start_from",)
    returns_front = True
    repeats = 1  # the points between the ends of a front are mixtures

    @staticmethod
    def default_sizes(budget: int | None) -> Mapping[str, int]:
        return {}  # it sorts by each policy's own scores, so a policy needs several

    @staticmethod
    def most_returned(settings: SearchSettings) -> int:
        return max(settings.population // 2, 1)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        played, evidence = members_of(self.state.upcoming, records), add_evidence(self._evidence, self.ask(), records)
        members = [played[index] for front in sort_fronts([(m.fitness, m.honesty) for m in played]) for index in front]
        kept = members[: self.most_returned(self.settings)]
        leader = max(m.fitness or 0.0 for m in kept) + max(m.honesty or 0.0 for m in kept)
        self._advance(members, [m.genome for m in kept] + self._offspring(kept, evidence), leader, evidence=evidence)

    def _offspring(self, kept: Sequence[Member], evidence: Evidence) -> list[Genome]:
        """Each child gets the Bayesian update for its own blend of the two aims, from all reward to all honesty."""
        count, rng = self.settings.population - len(kept), self._rng(self.state.generation + 1)
        # Ranks stand in for fitness, which makes selection follow NSGA-II's crowded comparison.
        parents = [Member(genome=member.genome, fitness=-rank) for rank, member in enumerate(kept)]
        aims = [self._posterior(evidence).sample(rng, count), fit_posterior(evidence, "honesty").sample(rng, count)]
        reward, honesty = (draws / np.linalg.norm(draws, axis=1, keepdims=True) for draws in aims)
        blend = np.linspace(0, 1, count)[:, None]
        return self._breed(parents, [m.genome for m in kept], (1 - blend) * reward + blend * honesty, evidence, rng)

    def ranked(self) -> list[Policy]:
        kept = self.state.evaluated[: self.most_returned(self.settings)]
        return [as_policy(member.genome, self.settings) for member in kept]
