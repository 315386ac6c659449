"""An evolutionary search in which one posterior, fitted to every turn so far, does the judging."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
from threadpoolctl import ThreadpoolController

from evoemo.policy import Policy, baselines
from evoemo.search.breeding.generations import elites, genome_id, offspring
from evoemo.search.breeding.genome import Genome, Member, as_policy, members_of
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence, add_evidence
from evoemo.search.learning.paths import Dynamics
from evoemo.search.learning.posterior import Posterior, fit_posterior
from evoemo.search.learning.update import Update
from evoemo.search.methods.population import PopulationSearch
from evoemo.search.record import Record
from evoemo.search.search import SearchState, StartingPoint
from evoemo.seeds import derive

CANDIDATES = 2  # bred for each place in a generation
_THREADS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are small. On a busy machine, BLAS's threads make the search several times slower."""
    with _THREADS.limit(limits=1, user_api="blas"):
        yield


class GuidedSearch(PopulationSearch):
    warm_starts: ClassVar[tuple[str, ...]] = ("start_from", "prior")
    keeps_evidence = True
    opening: ClassVar[str] = "evolved"
    repeats: ClassVar[int] = 8  # of the update: enough to leave no chance in a policy
    _fitted: tuple[Evidence, Posterior] | None = None

    @staticmethod
    def default_sizes(budget: int | None) -> Mapping[str, int]:
        """It learns after every 20 negotiations. A race on a small budget would tell less than one more generation."""
        race = 40 if budget is None or budget >= 500 else 0
        return {"population": 10, "scenarios_per_policy": 2, "generations": 25, "patience": 25, "race": race}

    @one_thread()
    def first_state(self, start: StartingPoint) -> SearchState:
        """Each random policy is updated for a draw from the prior: bold policies teach more than even-handed ones."""
        evidence, genomes = start.prior or Evidence(states=start.states), super().first_state(start).upcoming
        kept, fresh, rng = genomes[: len(start.genomes)], genomes[len(start.genomes) :], self._rng(0)
        update = Update(Dynamics.of(evidence), self.settings, rng, self.repeats)
        update.reserve(kept)
        draws = self._posterior(evidence).sample(rng, len(fresh))
        fresh = tuple(update.apply([genome], weights) for genome, weights in zip(fresh, draws, strict=True))
        return self.state_type(upcoming=kept + fresh, evidence=evidence)

    @property
    def _evidence(self) -> Evidence:
        return self.state.evidence or Evidence(states=self.state.upcoming[0].states)

    def _posterior(self, evidence: Evidence) -> Posterior:
        if self._fitted is None or self._fitted[0] is not evidence:
            self._fitted = evidence, fit_posterior(evidence)
        return self._fitted[1]

    def _rng(self, generation: int) -> np.random.Generator:
        return np.random.default_rng(derive(self.seed, "draws", generation))

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        evidence = add_evidence(self._evidence, self.ask(), records)
        played = members_of(self.state.upcoming, records)
        gains = self._gains([member.genome for member in played], evidence)
        members = [member.model_copy(update={"gain": gain}) for member, gain in zip(played, gains, strict=True)]
        members.sort(key=lambda member: (member.fitness is None, -(member.gain or 0.0)))

        # Selection sees the posterior's opinion of a policy, in place of its few noisy scores.
        judged = [Member(genome=m.genome, fitness=None if m.fitness is None else m.gain) for m in members]
        kept, rng = elites(judged, self.settings), self._rng(self.state.generation + 1)
        posterior = self._posterior(evidence)
        draws = posterior.sample(rng, self.settings.population - len(kept))  # Thompson sampling
        draws[0] = posterior.mean  # one place for the best guess as things stand
        upcoming = kept + self._breed(judged, kept, draws, evidence, rng)
        self._advance(members, upcoming, members[0].gain or 0.0, evidence=evidence)

    @one_thread()
    def ranked(self) -> list[Policy]:
        """The offspring count too: the last generation's evidence has shaped them alone."""
        state = self.state
        genomes = [member.genome for member in state.evaluated if member.fitness is not None]
        if len(genomes) in (0, len(state.evaluated)):  # where some policies are mostly void, an unplayed one may be
            genomes += [genome for genome in state.upcoming if genome.born == self.state.generation]
        order = np.argsort(np.negative(self._gains(genomes, self._evidence)), kind="stable")
        return [as_policy(genomes[index], self.settings) for index in order]

    def _breed(
        self,
        parents: Sequence[Member],
        kept: Sequence[Genome],
        draws: Matrix,
        evidence: Evidence,
        rng: np.random.Generator,
    ) -> list[Genome]:
        """A child for each row of `draws`: the best under those weights of a few that were bred and updated."""
        settings, born = self.settings, self.state.generation + 1
        bred = offspring(parents, {}, settings, len(draws) * CANDIDATES, born, self.seed)
        update, children = Update(Dynamics.of(evidence), settings, rng, self.repeats), []
        update.reserve(kept)
        for place, weights in enumerate(draws):
            child = update.apply(bred[place :: len(draws)], weights)
            named = {"id": genome_id(born, place), "operators": (*child.operators, "screening")}
            children.append(child.model_copy(update=named))
        return children

    def _gains(self, genomes: Sequence[Genome], evidence: Evidence) -> list[float]:
        """The expected reward over that of the uniform policy."""
        policies = [baselines(evidence.states)["uniform"], *(as_policy(one, self.settings) for one in genomes)]
        rewards = Dynamics.of(evidence).expected(policies, self._posterior(evidence).mean[:, None])[:, 0]
        return [float(gain) for gain in rewards[1:] - rewards[0]]
