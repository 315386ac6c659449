"""NSGA-II over reward and honesty. It keeps the whole front, not one winner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from deap import base, tools

from evoemo.policy.policy import Policy
from evoemo.search import breeding
from evoemo.search.evidence import Evidence, add_evidence
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.guided import BATCH, GuidedSearch, one_thread
from evoemo.search.posterior import fit_posterior
from evoemo.search.record import Record
from evoemo.search.update import update_genomes
from evoemo.seeds import derive

Point = tuple[float | None, float | None]  # reward and honesty; an unknown one ranks last


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0, 1.0)


@dataclass
class _Individual:
    index: int
    fitness: _Fitness


def sort_fronts(points: Sequence[Point]) -> list[list[int]]:
    """The points' places, front by front, and within a front the least crowded first."""
    known = [_Individual(index, _Fitness(point)) for index, point in enumerate(points) if None not in point]
    tools.selNSGA2(known, len(known))  # gives each its crowding distance
    ordered = [
        [one.index for one in sorted(front, key=lambda one: (-one.fitness.crowding_dist, one.index))]
        for front in tools.sortNondominated(known, len(known))
    ]
    return [front for front in (*ordered, [i for i, point in enumerate(points) if None in point]) if front]


def survivors(population: int) -> int:
    return max(population // 2, 1)


class ParetoSearch(GuidedSearch):
    """Scores are noisy, so the parents play again beside their offspring, and NSGA-II keeps the better half of both."""

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        played, policies = members_of(self._state.upcoming, records), self.ask()
        members = [played[index] for front in sort_fronts([(m.fitness, m.honesty) for m in played]) for index in front]
        kept = members[: survivors(self._settings.population)]
        reward = add_evidence(self._state.evidence or Evidence(), policies, records)
        honesty = add_evidence(self._state.honesty or Evidence(), policies, records, "honesty")
        leader = max(m.fitness or 0.0 for m in kept) + max(m.honesty or 0.0 for m in kept)
        self._advance(members, [m.genome for m in kept] + self._offspring(kept, reward, honesty), leader, reward)
        self._state = self._state.model_copy(update={"honesty": honesty})

    def _offspring(self, kept: Sequence[Member], reward: Evidence, honesty: Evidence) -> list[Genome]:
        """Each child gets the Bayesian update for its own blend of the two aims, from all reward to all honesty."""
        settings, born = self._settings, self.generation + 1
        count = settings.population - len(kept)
        # Ranks stand in for fitness, which makes selection follow NSGA-II's crowded comparison.
        parents = [Member(genome=member.genome, fitness=-rank) for rank, member in enumerate(kept)]
        children = breeding.offspring(parents, {}, settings, count, born, derive(self._seed, "breed", born))
        rng, blend = np.random.default_rng(derive(self._seed, "draws", born)), np.linspace(0, 1, count)[:, None]
        draws = (1 - blend) * fit_posterior(reward).sample(rng, count) + blend * fit_posterior(honesty).sample(
            rng, count
        )
        dynamics = reward.dynamics()
        batches = (slice(start, start + BATCH) for start in range(0, count, BATCH))
        return [child for at in batches for child in update_genomes(children[at], draws[at], dynamics, settings)]

    def ranked(self) -> list[Policy]:
        kept = self._state.evaluated[: survivors(self._settings.population)]
        return [as_policy(member.genome, self._settings) for member in kept]
