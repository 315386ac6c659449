"""An evolutionary search in which one posterior, fitted to every negotiation so far, does the judging."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
from threadpoolctl import ThreadpoolController

from evoemo.policy import Policy, baselines
from evoemo.search import breeding
from evoemo.search.evidence import Evidence, add_evidence, no_evidence
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.policy_values import Dynamics
from evoemo.search.population import PopulationSearch
from evoemo.search.posterior import Posterior, fit_posterior
from evoemo.search.record import Record
from evoemo.search.search import SearchState, StartingPoint
from evoemo.search.update import expected_rewards, update_genomes
from evoemo.seeds import derive

CANDIDATES = 3  # bred for each place in a generation
_THREADS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are small. On a busy machine, BLAS's threads make the search several times slower."""
    with _THREADS.limit(limits=1, user_api="blas"):
        yield


class GuidedSearch(PopulationSearch):
    warm_starts: ClassVar[tuple[str, ...]] = ("start_from", "prior")

    @one_thread()
    def first_state(self, start: StartingPoint) -> SearchState:
        """Each random policy is updated for a draw from the prior: bold policies teach more than even-handed ones."""
        evidence, genomes = start.prior or no_evidence(start.states), super().first_state(start).upcoming
        kept, fresh = genomes[: len(start.genomes)], genomes[len(start.genomes) :]
        draws = fit_posterior(evidence).sample(np.random.default_rng(derive(self.seed, "draws", 0)), len(fresh))
        fresh = (*update_genomes(fresh, draws, evidence.dynamics(), self.settings),)
        return self.state_type(upcoming=kept + fresh, evidence=evidence)

    @property
    def _evidence(self) -> Evidence:
        return self.state.evidence or no_evidence(self.state.upcoming[0].states)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        settings = self.settings
        evidence = add_evidence(self._evidence, self.ask(), records)
        posterior, dynamics = fit_posterior(evidence), evidence.dynamics()
        played = members_of(self.state.upcoming, records)
        gains = self._gains([member.genome for member in played], posterior, dynamics)
        members = [member.model_copy(update={"gain": gain}) for member, gain in zip(played, gains, strict=True)]
        members.sort(key=lambda member: (member.fitness is None, -(member.gain or 0.0)))

        # Selection sees the posterior's opinion of a policy, in place of its few noisy scores.
        judged = [Member(genome=m.genome, fitness=None if m.fitness is None else m.gain) for m in members]
        elites = breeding.elites(judged, settings)
        upcoming = elites + self._screen(judged, settings.population - len(elites), posterior, dynamics)
        self._advance(members, upcoming, members[0].gain or 0.0, evidence=evidence)

    @one_thread()
    def ranked(self) -> list[Policy]:
        """The offspring count too: the last generation's evidence has shaped them alone."""
        state, evidence = self.state, self._evidence
        genomes = [member.genome for member in state.evaluated if member.fitness is not None]
        if len(genomes) in (0, len(state.evaluated)):  # where some policies are mostly void, an unplayed one may be
            genomes += [genome for genome in state.upcoming if genome.born == self.state.generation]
        gains = self._gains(genomes, fit_posterior(evidence), evidence.dynamics())
        return [as_policy(genomes[index], self.settings) for index in np.argsort(np.negative(gains), kind="stable")]

    def _screen(self, judged: Sequence[Member], count: int, posterior: Posterior, dynamics: Dynamics) -> list[Genome]:
        """Thompson sampling: each place goes to the candidate that does best under a draw of its own."""
        settings, born = self.settings, self.state.generation + 1
        candidates = breeding.offspring(judged, {}, settings, count * CANDIDATES, born, self.seed)
        draws = posterior.sample(np.random.default_rng(derive(self.seed, "draws", born)), count)
        draws[0] = posterior.mean  # one place for the best guess as things stand
        weights = draws.repeat(CANDIDATES, axis=0)
        candidates = update_genomes(candidates, weights, dynamics, settings)
        best = expected_rewards(candidates, weights, dynamics, settings).reshape(-1, CANDIDATES).argmax(axis=1)
        chosen = [candidates[place * CANDIDATES + index] for place, index in enumerate(best)]
        return [
            one.model_copy(update={"id": breeding.genome_id(born, place), "operators": (*one.operators, "screening")})
            for place, one in enumerate(chosen)
        ]

    def _gains(self, genomes: Sequence[Genome], posterior: Posterior, dynamics: Dynamics) -> list[float]:
        """The expected reward over that of the uniform policy."""
        plain = baselines(dynamics.features.states)["uniform"]
        uniform = Genome(id=plain.id, born=0, states=plain.states, matrix=plain.transitions, schedule=plain.temperature)
        weights = np.tile(posterior.mean, (len(genomes) + 1, 1))
        rewards = expected_rewards([uniform, *genomes], weights, dynamics, self.settings)
        return [float(gain) for gain in (rewards[1:] - rewards[0]) * posterior.noise]
