"""An evolutionary search in which one posterior, fitted to every negotiation so far, does the judging."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from threadpoolctl import ThreadpoolController

from evoemo.policy.baselines import BASELINES
from evoemo.policy.policy import Policy
from evoemo.search import breeding
from evoemo.search.evidence import Evidence, added
from evoemo.search.genome import Genome, Member, as_policy, members_of
from evoemo.search.operators import Matrix
from evoemo.search.outlook import Talks
from evoemo.search.posterior import Posterior, fit
from evoemo.search.record import Record
from evoemo.search.search import Generations, SearchState
from evoemo.search.settings import SearchSettings
from evoemo.search.steering import steered, values
from evoemo.seeds import derive

CANDIDATES = 3  # bred for each place in a generation
BATCH = 64  # genomes judged at once, which bounds the memory
_THREADS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are small. On a busy machine, BLAS's threads make the search several times slower."""
    with _THREADS.limit(limits=1, user_api="blas"):
        yield


class GuidedSearch(Generations):
    @staticmethod
    @one_thread()
    def first_state(
        settings: SearchSettings, seed: int, inherited: Sequence[Genome] = (), prior: Evidence | None = None
    ) -> SearchState:
        """Each random founder bets on a draw from the prior: bold policies teach more than even-handed ones."""
        evidence = prior or Evidence()
        founders = breeding.founders(settings, derive(seed, "founders"), inherited)
        kept, fresh, talks = founders[: len(inherited)], founders[len(inherited) :], evidence.talks()
        draws = fit(evidence).sample(np.random.default_rng(derive(seed, "draws", 0)), len(fresh))
        for start in range(0, len(fresh), BATCH):
            kept += steered(fresh[start : start + BATCH], draws[start : start + BATCH], talks, settings)
        return SearchState(upcoming=(*kept,), evidence=evidence)

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        settings = self._settings
        evidence = added(self._state.evidence or Evidence(), self.ask(), records)
        posterior, talks = fit(evidence), evidence.talks()
        played = members_of(self._state.upcoming, records)
        gains = self._gains([member.genome for member in played], posterior, talks)
        members = [member.model_copy(update={"gain": gain}) for member, gain in zip(played, gains, strict=True)]
        members.sort(key=lambda member: (member.fitness is None, -(member.gain or 0.0)))

        # Selection sees the posterior's opinion of a policy, in place of its few noisy scores.
        judged = [Member(genome=m.genome, fitness=None if m.fitness is None else m.gain) for m in members]
        elites = breeding.elites(judged, settings)
        upcoming = elites + self._screened(judged, settings.population - len(elites), posterior, talks)
        self._advance(members, upcoming, members[0].gain or 0.0, evidence)

    @one_thread()
    def ranked(self) -> list[Policy]:
        """The offspring count too: the last generation's evidence has shaped them alone."""
        state = self._state
        evidence = state.evidence or Evidence()
        genomes = [member.genome for member in state.evaluated if member.fitness is not None]
        if len(genomes) in (0, len(state.evaluated)):  # where some policies are mostly void, an unplayed one may be
            genomes += [genome for genome in state.upcoming if genome.born == self.generation]
        gains = self._gains(genomes, fit(evidence), evidence.talks())
        return [as_policy(genomes[index], self._settings) for index in np.argsort(np.negative(gains), kind="stable")]

    def _screened(self, judged: Sequence[Member], count: int, posterior: Posterior, talks: Talks) -> list[Genome]:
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
            batch = steered(candidates[start * CANDIDATES : (start + BATCH) * CANDIDATES], weights, talks, settings)
            best = values(batch, weights, talks, settings).reshape(-1, CANDIDATES).argmax(axis=1)
            chosen += [batch[place * CANDIDATES + index] for place, index in enumerate(best)]
        return [
            genome.model_copy(update={"id": breeding.name(born, place), "operators": (*genome.operators, "screening")})
            for place, genome in enumerate(chosen)
        ]

    def _gains(self, genomes: Sequence[Genome], posterior: Posterior, talks: Talks) -> list[float]:
        """The expected reward over that of the uniform policy."""
        uniform = BASELINES["uniform"]
        genomes = [Genome(id=uniform.id, born=0, matrix=uniform.transitions, schedule=uniform.temperature), *genomes]
        batches = [genomes[start : start + BATCH] for start in range(0, len(genomes), BATCH)]
        worth: Matrix = np.concatenate(
            [values(batch, np.tile(posterior.mean, (len(batch), 1)), talks, self._settings) for batch in batches]
        )
        return [float(gain) for gain in (worth[1:] - worth[0]) * posterior.noise]
