"""NSGA-II over reward and honesty. It keeps the whole front, not one winner."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace

import numpy as np
from deap import base, tools

from evoemo.policy import Policy
from evoemo.search.breeding.genome import Genome, Member, as_policy, members_of
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.values import blended, under
from evoemo.search.methods.guided import GuidedSearch, one_thread
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings


class ParetoSearch(GuidedSearch):
    """Scores are noisy, so the parents play again beside their offspring, and NSGA-II keeps the better half of both."""

    warm_starts = ("start_from",)
    returns_front = True
    takes_wordings = False
    usual_generations = 5
    repeats = 1  # the points between the ends of a front are mixtures

    @staticmethod
    def default_sizes() -> Mapping[str, int | str]:
        return {}  # it sorts by each policy's own scores, so a policy needs several

    @staticmethod
    def most_returned(settings: SearchSettings) -> int:
        return max(settings.population // 2, 1)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        played = members_of(self.state.upcoming, records, self.settings.aim)
        evidence = self._evidence.add(self.ask(), records)
        members = [played[index] for front in sort_fronts([(m.fitness, m.honesty) for m in played]) for index in front]
        kept = members[: self.most_returned(self.settings)]
        leader = max(m.fitness or 0.0 for m in kept) + max(m.honesty or 0.0 for m in kept)
        self._advance_by_leader(
            members, [m.genome for m in kept] + self._offspring(kept, evidence), leader, evidence=evidence
        )

    def _offspring(self, kept: Sequence[Member], evidence: Evidence) -> list[Genome]:
        """Each child gets the Bayesian update for its own blend of the two aims, from all reward to all honesty."""
        count, rng = self.settings.population - len(kept), self._rng(self.state.generation + 1)
        # Ranks stand in for fitness, which makes selection follow NSGA-II's crowded comparison.
        parents = [Member(genome=member.genome, fitness=-rank) for rank, member in enumerate(kept)]
        aims = self._posterior(evidence), Posterior(evidence, cued=self.settings.reactive, score="honesty")
        values = [
            blended([under(aim, aim.draw(rng)) for aim in aims], (1 - share, share), len(evidence.states))
            for share in np.linspace(0, 1, count)
        ]
        return self._breed(parents, [m.genome for m in kept], values, evidence, rng)

    def ranked(self) -> list[Policy]:
        kept = self.state.evaluated[: self.most_returned(self.settings)]
        return [as_policy(member.genome, self.settings) for member in kept]


Point = tuple[float | None, float | None]  # reward and honesty; an unknown one ranks last


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0, 1.0)


def sort_fronts(points: Sequence[Point]) -> list[list[int]]:
    """The points' places, front by front, and within a front the least crowded first."""
    known = [SimpleNamespace(index=n, fitness=_Fitness(point)) for n, point in enumerate(points) if None not in point]
    tools.selNSGA2(known, len(known))  # gives each its crowding distance
    ordered = [
        [one.index for one in sorted(front, key=lambda one: (-one.fitness.crowding_dist, one.index))]
        for front in tools.sortNondominated(known, len(known))
    ]
    return [front for front in (*ordered, [i for i, point in enumerate(points) if None in point]) if front]
