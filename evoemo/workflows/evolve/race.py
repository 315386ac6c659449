"""The best score of a search is partly luck, so its finalists play fresh training negotiations for the result."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from evoemo.errors import log
from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Candidate
from evoemo.policy import Policy, Role
from evoemo.search.breeding.genome import fitness, scores_in, worst_of
from evoemo.search.learning.paths import without_twins
from evoemo.search.methods.pareto import sort_fronts
from evoemo.search.record import Record, penalise, record_of
from evoemo.search.settings import FEWEST_EACH
from evoemo.stats.significance import paired_p, unpaired_p
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import save_transcripts
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import Finalist, SearchResult

ROUNDS = 3
CLEAR_LOSS = 0.1  # a two-sided p, so 5% on the side that matters
Rewards = list[float | None]  # None for a void
# Given who plays, the first case and how many: each policy's rewards.
PlayRound = Callable[[Sequence[Policy], int, int], dict[str, Rewards]]


def race(
    finalists: Sequence[Policy], budget: int, play: PlayRound, *, favoured: bool = False, sellers: int = 1
) -> list[Finalist]:
    """The finalists, winner first, within `budget` negotiations. Ties keep the order given.

    If that order is `favoured`, only a clear loss changes it. If cases go round several `sellers`, each finalist is
    judged by its worst.
    """
    alive = list(finalists[: max(1, budget // FEWEST_EACH)])
    rewards: dict[str, Rewards] = {policy.id: [] for policy in alive}
    rounds = dict.fromkeys(rewards, 0)

    def by_seller(name: str) -> list[Rewards]:
        return [rewards[name][seller::sellers] for seller in range(min(sellers, len(rewards[name])))]

    def counted(name: str) -> Rewards:
        return worst_of(by_seller(name))

    def standing(name: str) -> tuple[bool, float]:
        mean = fitness(counted(name))
        return mean is None, -(mean or 0.0)

    for number in range(ROUNDS):
        each = max(budget // ((ROUNDS - number) * len(alive)), FEWEST_EACH)
        if len(alive) < 2 or each * len(alive) > budget:
            break
        for name, fresh in play(alive, len(rewards[alive[0].id]), each).items():
            rewards[name] += fresh
            rounds[name] += 1
        budget -= each * len(alive)
        leader = min((policy.id for policy in alive), key=standing)
        alive = [policy for policy in alive if not _clearly_loses(by_seller(policy.id), by_seller(leader))]

    left = {policy.id: place * favoured for place, policy in enumerate(alive)}
    return [
        Finalist(id=name, reward=fitness(counted(name)), negotiations=len(rewards[name]), rounds=rounds[name])
        for name in sorted(rewards, key=lambda name: (left.get(name, len(rewards)), -rounds[name], standing(name)))
    ]


def _clearly_loses(own_by_seller: list[Rewards], leader_by_seller: list[Rewards]) -> bool:
    """Each is judged by its own worst seller. Only if that is the same one did they meet the same cases."""
    own, leader = worst_of(own_by_seller), worst_of(leader_by_seller)
    if (mean := fitness(own)) is None or (best := fitness(leader)) is None:
        return mean is None and fitness(leader) is not None
    if own_by_seller.index(own) != leader_by_seller.index(leader):
        return (
            mean < best
            and unpaired_p(*([one for one in side if one is not None] for side in (own, leader))) < CLEAR_LOSS
        )
    gaps = [a - b for a, b in zip(own, leader, strict=True) if a is not None and b is not None]
    return bool(gaps) and fmean(gaps) < 0 and paired_p(gaps) < CLEAR_LOSS


class FinalRace:
    def __init__(self, folder: SearchFolder, experiment: Experiment, evaluator: Evaluator, generations: int) -> None:
        self._folder, self._experiment, self._evaluator = folder, experiment, evaluator
        self._generations, self._scorer = generations, experiment.scorer()
        self._tallies: dict[str, Tally] = {}
        self._records: dict[tuple[Role, str], list[Record]] = defaultdict(list)

    def run(self, ranked: Callable[[Role], Sequence[Policy]]) -> SearchResult:
        """`ranked` gives each evolving side's candidates, best first."""
        experiment = self._experiment
        budget, own = experiment.race_budget(self._generations), ranked(experiment.lead)
        by_id, front, rival = {policy.id: policy for policy in own}, list[str](), None
        if experiment.search_type.returns_front:
            standings, front = self._front(own, budget)
        elif experiment.role == "both":
            sellers = ranked("seller")
            standings = self._race(own, budget // 2, sellers[0])
            winner = self._race(sellers, budget // 2, by_id[standings[0].id])[0]
            rival = next(policy for policy in sellers if policy.id == winner.id)
        else:
            standings = self._race(own, budget, None)
        return SearchResult(
            generations=self._generations,
            race_budget=budget,
            race_stages=tuple(self._tallies),
            finalists=tuple(standings),
            tally=sum(self._tallies.values(), Tally()),
            best=by_id[standings[0].id],
            front=tuple(by_id[name] for name in front),
            rival=rival,
        )

    def _stage(self) -> str:
        """That of the next round."""
        return f"race-{self._generations:04d}-{len(self._tallies)}"

    def _play(self, policies: Sequence[Policy], start: int, count: int, rival: Policy | None) -> dict[str, Rewards]:
        stage, train = self._stage(), self._folder.setup.train
        cases = training_cases(self._experiment, train, f"race-{self._generations}", start, count)
        transcripts = self._evaluator.play(stage, [Candidate(policy, rival=rival) for policy in policies], cases)
        save_transcripts(self._folder.stage_path(stage), transcripts)
        self._tallies[stage] = Tally.of(transcripts)
        played = [record_of(one, *self._scorer.for_search(one)) for one in transcripts]
        for record in penalise(played, self._experiment.constraint, self._generations):
            self._records[policies[0].role, record.policy].append(record)
        return {one.id: scores_in(self._records[one.role, one.id][-count:], "reward") for one in policies}

    def _mean(self, policy: Policy, score: str) -> float | None:
        return fitness(scores_in(self._records[policy.role, policy.id], score))

    def _finalists(self, ranked: Sequence[Policy], most: int) -> list[Policy]:
        """The best that play differently."""
        last = self._folder.stage(generation_stage(self._generations - 1))
        return without_twins(ranked, [one.turns for one in last], most)

    def _race(self, ranked: Sequence[Policy], budget: int, rival: Policy | None) -> list[Finalist]:
        finalists = self._finalists(ranked, self._experiment.search.finalists)
        favoured = self._experiment.search_type.keeps_evidence
        sellers = len(self._experiment.training_sellers()) if self._experiment.search.aim == "worst" else 1
        standings = race(finalists, budget, partial(self._play, rival=rival), favoured=favoured, sellers=sellers)
        honesty = {policy.id: self._mean(policy, "honesty") for policy in finalists}
        return self._honest_first([one.model_copy(update={"honesty": honesty[one.id]}) for one in standings])

    def _front(self, ranked: Sequence[Policy], budget: int) -> tuple[list[Finalist], list[str]]:
        """All play the same negotiations, with no elimination. The front goes from the most reward to the least."""
        candidates = self._finalists(ranked, budget // FEWEST_EACH)
        self._play(candidates, 0, each := budget // len(candidates), None)
        points = [(self._mean(policy, "reward"), self._mean(policy, "honesty")) for policy in candidates]
        standings = [
            Finalist(id=policy.id, reward=reward, honesty=honesty, negotiations=each, rounds=1)
            for policy, (reward, honesty) in zip(candidates, points, strict=True)
        ]
        distinct = {points[index]: standings[index].id for index in sorted(sort_fronts(points)[0], reverse=True)}
        standings.sort(key=lambda one: (one.id not in distinct.values(), one.reward is None, -(one.reward or 0)))
        return self._honest_first(standings), [one.id for one in standings if one.id in distinct.values()]

    def _honest_first(self, standings: list[Finalist]) -> list[Finalist]:
        """Those that keep the minimum come first, and of the others the most honest."""
        if (minimum := self._experiment.honesty.minimum) is None:
            return standings
        ordered = sorted(standings, key=lambda one: -min(-1 if one.honesty is None else one.honesty, minimum))
        if (honesty := ordered[0].honesty) is not None and honesty < minimum:
            log.warning("No finalist kept honesty.minimum. The most honest one, at %.2f, is returned.", honesty)
        return ordered
