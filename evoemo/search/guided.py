"""An evolutionary search in which one posterior, fitted to every negotiation so far, does the judging."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from threadpoolctl import ThreadpoolController

from evoemo.policy.baselines import BASELINES
from evoemo.policy.policy import Policy
from evoemo.search import breeding
from evoemo.search.evidence import Evidence, add_evidence
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.operators import Matrix
from evoemo.search.policy_values import Dynamics
from evoemo.search.posterior import Posterior, fit_posterior
from evoemo.search.record import Record
from evoemo.search.search import PopulationSearch, SearchState
from evoemo.search.settings import SearchSettings
from evoemo.search.update import expected_rewards, update_genomes
from evoemo.seeds import derive

CANDIDATES = 3  # bred for each place in a generation
BATCH = 64  # genomes judged at once, which bounds the memory
_THREADS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are small. On a busy machine, BLAS's threads make the search several times slower."""
    with _THREADS.limit(limits=1, user_api="blas"):
        yield


class GuidedSearch(PopulationSearch):
    @staticmethod
    @one_thread()
    def first_state(
        settings: SearchSettings, seed: int, inherited: Sequence[Genome] = (), prior: Evidence | None = None
    ) -> SearchState:
        """Each random founder bets on a draw from the prior: bold policies teach more than even-handed ones."""
        evidence = prior or Evidence()
        founders = breeding.initial_population(settings, derive(seed, "founders"), inherited)
        kept, fresh, dynamics = founders[: len(inherited)], founders[len(inherited) :], evidence.dynamics()
        draws = fit_posterior(evidence).sample(np.random.default_rng(derive(seed, "draws", 0)), len(fresh))
        for start in range(0, len(fresh), BATCH):
            kept += update_genomes(fresh[start : start + BATCH], draws[start : start + BATCH], dynamics, settings)
        return SearchState(upcoming=(*kept,), evidence=evidence)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        settings = self._settings
        evidence = add_evidence(self._state.evidence or Evidence(), self.ask(), records)
        posterior, dynamics = fit_posterior(evidence), evidence.dynamics()
        played = members_of(self._state.upcoming, records)
        gains = self._gains([member.genome for member in played], posterior, dynamics)
        members = [member.model_copy(update={"gain": gain}) for member, gain in zip(played, gains, strict=True)]
        members.sort(key=lambda member: (member.fitness is None, -(member.gain or 0.0)))

        # Selection sees the posterior's opinion of a policy, in place of its few noisy scores.
        judged = [Member(genome=m.genome, fitness=None if m.fitness is None else m.gain) for m in members]
        elites = breeding.elites(judged, settings)
        upcoming = elites + self._screen(judged, settings.population - len(elites), posterior, dynamics)
        self._advance(members, upcoming, members[0].gain or 0.0, evidence)

    @one_thread()
    def ranked(self) -> list[Policy]:
        """The offspring count too: the last generation's evidence has shaped them alone."""
        state = self._state
        evidence = state.evidence or Evidence()
        genomes = [member.genome for member in state.evaluated if member.fitness is not None]
        if len(genomes) in (0, len(state.evaluated)):  # where some policies are mostly void, an unplayed one may be
            genomes += [genome for genome in state.upcoming if genome.born == self.generation]
        gains = self._gains(genomes, fit_posterior(evidence), evidence.dynamics())
        return [as_policy(genomes[index], self._settings) for index in np.argsort(np.negative(gains), kind="stable")]

    def _screen(self, judged: Sequence[Member], count: int, posterior: Posterior, dynamics: Dynamics) -> list[Genome]:
        """Thompson sampling: each place goes to the candidate that does best under a draw of its own."""
        settings, born = self._settings, self.generation + 1
        candidates = breeding.offspring(
            judged, {}, settings, count * CANDIDATES, born, derive(self._seed, "breed", born)
        )
        draws = posterior.sample(np.random.default_rng(derive(self._seed, "draws", born)), count)
        draws[0] = posterior.mean  # one place for the best bet as things stand
        chosen: list[Genome] = []
        for start in range(0, count, BATCH):
            weights = draws[start : start + BATCH].repeat(CANDIDATES, axis=0)
            batch = update_genomes(
                candidates[start * CANDIDATES : (start + BATCH) * CANDIDATES], weights, dynamics, settings
            )
            best = expected_rewards(batch, weights, dynamics, settings).reshape(-1, CANDIDATES).argmax(axis=1)
            chosen += [batch[place * CANDIDATES + index] for place, index in enumerate(best)]
        return [
            genome.model_copy(
                update={"id": breeding.genome_id(born, place), "operators": (*genome.operators, "screening")}
            )
            for place, genome in enumerate(chosen)
        ]

    def _gains(self, genomes: Sequence[Genome], posterior: Posterior, dynamics: Dynamics) -> list[float]:
        """The expected reward over that of the uniform policy."""
        uniform = BASELINES["uniform"]
        genomes = [Genome(id=uniform.id, born=0, matrix=uniform.transitions, schedule=uniform.temperature), *genomes]
        batches = [genomes[start : start + BATCH] for start in range(0, len(genomes), BATCH)]
        worth: Matrix = np.concatenate(
            [
                expected_rewards(batch, np.tile(posterior.mean, (len(batch), 1)), dynamics, self._settings)
                for batch in batches
            ]
        )
        return [float(gain) for gain in (worth[1:] - worth[0]) * posterior.noise]
