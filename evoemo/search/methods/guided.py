"""An evolutionary search in which one posterior, fitted to every turn so far, does the judging."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
from threadpoolctl import ThreadpoolController

from evoemo.policy import Policy, Wording
from evoemo.search.breeding.generations import elites, genome_id, offspring
from evoemo.search.breeding.genome import Genome, Member, members_of
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence, cue_table
from evoemo.search.learning.paths import sample_paths
from evoemo.search.learning.posterior import Draw, Posterior
from evoemo.search.learning.update import DECISIVE, Update
from evoemo.search.learning.values import GUESSED_REACH, Value, guessed, scouting, under
from evoemo.search.methods.population import PopulationSearch
from evoemo.search.record import Record
from evoemo.search.search import SearchState, StartingPoint
from evoemo.search.wording import genes
from evoemo.search.wording.contest import Proposal, WordingPool
from evoemo.seeds import derive

SCOUTING = 1 / 3  # of the draws
LITTLE, TINY = 0.03, 0.02  # shares of the gain so far, and of the rewards' standard deviation
JUDGING_DRAWS = 5
USE_SAMPLES = 16  # negotiations, in which it is counted how often a policy shows each state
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
    takes_wordings = True
    usual_generations = 25
    opening: ClassVar[str] = "evolved"
    repeats: ClassVar[int] = DECISIVE  # of the update
    _fitted: Posterior | None = None

    @staticmethod
    def default_sizes() -> Mapping[str, int | str]:
        """It learns after every 20 negotiations."""
        return {"population": 10, "scenarios_per_policy": 2, "patience": 25, "race": "auto"}

    @one_thread()
    def first_state(self, start: StartingPoint) -> SearchState:
        """Each random policy is updated for a draw from the prior: bold policies teach more than even-handed ones."""
        evidence, genomes = start.prior or Evidence(states=start.states), super().first_state(start).upcoming
        kept, fresh, rng = genomes[: len(start.genomes)], genomes[len(start.genomes) :], self._rng(0)
        if evidence.batches:
            posterior = self._posterior(evidence)
            values = [under(posterior, posterior.draw(rng)) for _ in fresh]
        else:
            values = [guessed(evidence.features, rng) for _ in fresh]
        update = self._update(evidence, kept, rng)
        fresh = tuple(update.apply([genome], self._allowed(value)) for genome, value in zip(fresh, values, strict=True))
        inherited = dict.fromkeys(one for genome in kept for one in genome.wordings.values())
        return self.state_type(upcoming=kept + fresh, evidence=evidence, wordings=WordingPool(alive=(*inherited,)))

    @property
    def _evidence(self) -> Evidence:
        return self.state.evidence or Evidence(states=self.state.upcoming[0].states)

    def _posterior(self, evidence: Evidence) -> Posterior:
        if self._fitted is None or self._fitted.evidence is not evidence:
            self._fitted = Posterior(evidence, cued=self.settings.reactive, aim=self.settings.aim)
        return self._fitted

    def _rng(self, generation: int, purpose: str = "draws") -> np.random.Generator:
        return np.random.default_rng(derive(self.seed, purpose, generation))

    def _update(self, evidence: Evidence, kept: Sequence[Genome], rng: np.random.Generator) -> Update:
        posterior = self._posterior(evidence) if evidence.batches else None
        reach, cues = (posterior.reach, posterior.cues) if posterior else (GUESSED_REACH, cue_table([()]))
        update = Update(len(evidence.states), reach, cues, self.settings, rng, self.repeats)
        update.reserve(kept)
        return update

    @one_thread()
    def tell(self, records: Sequence[Record]) -> None:
        played = members_of(self.state.upcoming, records, self.settings.aim)
        self._next_generation(played, self._evidence.add(self.ask(), records))

    def to_rewrite(self, count: int) -> list[Wording]:
        """Only states that the last generation showed, since a writer needs turns to read."""
        if not (state := self.state).generation:
            return []
        evidence, rng = self._evidence, self._rng(state.generation, "rewrites")
        shown = [emotion for record in evidence.batches[-1].records for emotion in record.emotions]
        use = self._use_by(self._children).sum(axis=0) * np.isin(evidence.states, [*filter(None, shown)])
        return genes.choose_rewrites(state.wordings, evidence.states, use, count, state.generation, rng)

    def add_wordings(self, proposals: Sequence[Proposal]) -> None:
        state, children = self.state, self._children
        pool, changed = state.wordings.joined_by(proposals), children
        if new := pool.alive[len(state.wordings.alive) :]:
            changed = genes.hand_out(new, children, self._use_by(children), self.settings.population)
        self.state = state.model_copy(
            update={"wordings": pool, "upcoming": (*state.upcoming[: -len(children)], *changed)}
        )

    @property
    def _children(self) -> list[Genome]:
        """The upcoming genomes but for the elites, which come first."""
        return [*self.state.upcoming[len(elites(self._judged(self.state.evaluated), self.settings)) :]]

    def _use_by(self, genomes: Sequence[Genome]) -> Matrix:
        """[genome, state]: in how many turns of a negotiation it is expected to show it."""
        table, policies = self._evidence.table, [*map(self._policy, genomes)]
        shown = sample_paths(policies, table.cues[-USE_SAMPLES:])[..., None] == np.arange(len(genomes[0].states))
        return np.asarray(table.shown.mean(axis=0) @ shown.mean(axis=1))

    def _judged(self, members: Sequence[Member]) -> list[Member]:
        """Selection sees the posterior's opinion of a policy, in place of its few noisy scores."""
        return [Member(genome=one.genome, fitness=None if self._is_void(one) else one.gain) for one in members]

    def _is_void(self, member: Member) -> bool:
        return member.fitness is None

    def _allowed(self, value: Value) -> Value:
        """The measure that the update climbs, for a search that must keep off some paths."""
        return value

    def _next_generation(self, played: Sequence[Member], evidence: Evidence) -> None:
        posterior = self._posterior(evidence)
        gains = self._gains([member.genome for member in played], posterior)
        members = [member.model_copy(update={"gain": gain}) for member, gain in zip(played, gains, strict=True)]
        members.sort(key=lambda member: (self._is_void(member), -(member.gain or 0.0)))

        judged, born = self._judged(members), self.state.generation + 1
        pool = genes.review_pool(self.state.wordings, posterior, self._rng(born, "wordings"))
        kept, rng = genes.with_leaders(elites(judged, self.settings), pool, born, self.settings), self._rng(born)
        # One place is for the best guess as things stand. The others are for Thompson sampling, and some scout.
        draws = [posterior.mean, *(posterior.draw(rng) for _ in range(self.settings.population - len(kept) - 1))]
        scouts = round(SCOUTING * (len(draws) - 1))
        wordings = [genes.leading(pool), *(genes.best_under(pool, posterior, one) for one in draws[1:])]
        values = [
            (scouting if len(draws) - n <= scouts else under)(posterior, posterior.reworded(one, wordings[n]))
            for n, one in enumerate(draws)
        ]
        bred = self._breed(judged, kept, values, evidence, rng)
        upcoming = kept + [genes.updated(*pair, pool, self.settings) for pair in zip(bred, wordings, strict=True)]
        idle = self._is_settled(upcoming, posterior, draws)
        self._advance(members, upcoming, idle=idle, evidence=evidence, wordings=pool)

    def _is_settled(self, genomes: Sequence[Genome], posterior: Posterior, draws: Sequence[Draw]) -> bool:
        """Whether knowing the true weights would add little to the best guess, which is the first of `draws`."""
        gains = posterior.gains([*map(self._policy, genomes)], draws[:JUDGING_DRAWS])
        best = gains[gains[:, 0].argmax()]
        regret = (gains.max(axis=0) - best)[1:]
        return bool(len(regret) and regret.mean() <= max(LITTLE * best[0], TINY * posterior.spread))

    @one_thread()
    def ranked(self) -> list[Policy]:
        """The offspring count too: the last generation's evidence has shaped them alone."""
        state = self.state
        genomes = [member.genome for member in state.evaluated if member.fitness is not None]
        if len(genomes) in (0, len(state.evaluated)):  # where some policies are mostly void, an unplayed one may be
            genomes += [genome for genome in state.upcoming if genome.born == self.state.generation]
        leaders = genes.leading(state.wordings)  # no other wording is returned
        genomes = [one for one in genomes if one.wordings.items() <= leaders.items()]
        genomes = genomes or [genes.reworded(state.upcoming[0], leaders, genes.UPDATE)]
        order = np.argsort(np.negative(self._gains(genomes, self._posterior(self._evidence))), kind="stable")
        return [self._policy(genomes[index]) for index in order]

    def _breed(
        self,
        parents: Sequence[Member],
        kept: Sequence[Genome],
        values: Sequence[Value],
        evidence: Evidence,
        rng: np.random.Generator,
    ) -> list[Genome]:
        """A child for each of `values`: the better by that measure of two that were bred, after its update."""
        settings, born = self.settings, self.state.generation + 1
        bred = offspring(parents, {}, settings, len(values) * CANDIDATES, born, self.seed)
        update, children = self._update(evidence, kept, rng), []
        for place, value in enumerate(values):
            child = update.apply(bred[place :: len(values)], self._allowed(value), widely=place == 0)
            named = {"id": genome_id(born, place), "operators": (*child.operators, "screening")}
            children.append(child.model_copy(update=named))
        return children

    def _gains(self, genomes: Sequence[Genome], posterior: Posterior) -> list[float]:
        """The expected reward over that of the uniform policy."""
        return [*posterior.gains([*map(self._policy, genomes)], [posterior.mean])[:, 0].tolist()]
