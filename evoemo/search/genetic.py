"""The search of the EvoEmo paper."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, pstdev

import numpy as np

from evoemo.policy.emotions import INDEX
from evoemo.policy.policy import Policy
from evoemo.search.breeding import breed
from evoemo.search.operators import tempered
from evoemo.search.search import MIN_GAIN, Generation, Genome, Member, Record, SearchSettings, SearchState
from evoemo.seeds import derive


class GeneticSearch:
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

    def tell(self, records: Sequence[Record]) -> None:
        rewards: dict[str, list[float | None]] = defaultdict(list)
        played: dict[str, list[list[int]]] = defaultdict(list)
        for one in records:
            rewards[one.policy].append(one.scores["reward"] if one.scores else None)
            if one.scores:
                played[one.policy].append([INDEX[emotion] for emotion in one.emotions if emotion])
        members = [Member(genome=genome, fitness=fitness(rewards[genome.id])) for genome in self._state.upcoming]
        members.sort(key=lambda member: (member.fitness is None, -(member.fitness or 0)))
        scores = [member.fitness for member in members if member.fitness is not None] or [0.0]
        summary = Generation(generation=self.generation, best=scores[0], mean=fmean(scores), spread=pstdev(scores))
        born = self.generation + 1
        upcoming = breed(members, played, self._settings, born, derive(self._seed, "breed", born))
        record = self._state.record
        self._state = SearchState(
            last=summary,
            record=summary.best if record is None else max(record, summary.best),
            idle=self._state.idle + 1 if record is not None and summary.best - record < MIN_GAIN else 0,
            evaluated=tuple(members),
            upcoming=tuple(upcoming),
        )

    def ranked(self) -> list[Policy]:
        members = [member for member in self._state.evaluated if member.fitness is not None] or self._state.evaluated
        return [as_policy(member.genome, self._settings) for member in members]

    def state(self) -> SearchState:
        return self._state


def fitness(rewards: Sequence[float | None]) -> float | None:
    """The mean reward without the voids, or None if they are the majority."""
    scored = [reward for reward in rewards if reward is not None]
    return fmean(scored) if scored and 2 * len(scored) >= len(rewards) else None


def as_policy(genome: Genome, settings: SearchSettings) -> Policy:
    sampled = tempered(np.array(genome.matrix), settings.transition_temperature)
    return Policy(id=genome.id, transitions=sampled.tolist(), temperature=genome.schedule)
