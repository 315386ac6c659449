"""The search for a system prompt that earns its owner most, and has no fault."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from statistics import fmean

import numpy as np

from evoemo.policy import Wording, wording_id
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.regression import Prior, centre, freedom_of, regress, sums_of
from evoemo.search.wording.contest import HOPE, OUTDONE, Contest, Proposal, WordingPool, by_age, inheritance
from evoemo.seeds import derive
from evoemo.settings import Settings

OWN = "original"  # the id of the owner's prompt
PLACES, NEW = 4, 2  # prompts in a round, and how many of them are newly written
FINE = 2.0  # for a fault, in margins: more than any sale can earn
LEAST_KEPT = 0.5  # of what the original's sales earn
MOST_MISSED = 4  # sales, before a prompt that has made none is dropped
CONFIRMING = 0.25  # of the rounds, at the end, in which nothing new is written
FEWEST_ROUNDS = 2  # that a prompt must have played, to be returned
PATIENCE = 4  # rounds in a row that end the search: the leader stays, and has no fault or no new rival
DRAWS = 200
_PRIORS = Prior(1, 2), Prior(0.5, 2)  # of a prompt's own weight, and of that for being rewritten


class Trial(Settings):
    """One negotiation under one prompt."""

    prompt: str
    round: int
    case: int  # within the round
    profit: float  # the owner's, as a share of the margin
    fault: float  # 1 if it had one, and a half if code can't be sure

    @property
    def earned(self) -> float:
        return max(self.profit, 0)

    @property
    def score(self) -> float:
        return self.profit - FINE * self.fault


class PromptState(Settings):
    rounds: int = 0
    idle: int = 0
    pool: WordingPool = WordingPool()  # its `dropped` are those of all rounds
    trials: tuple[Trial, ...] = ()

    @property
    def leader(self) -> Wording | None:
        return self.pool.leader("")

    @property
    def written(self) -> list[Wording]:
        return sorted([*self.pool.alive, *(one.wording for one in self.pool.dropped)], key=by_age)

    def trials_of(self, prompt: str) -> list[Trial]:
        return [one for one in self.trials if one.prompt == prompt]


class PromptSearch:
    def __init__(self, budget: int, cases: int, seed: int, state: PromptState) -> None:
        """`budget` is in negotiations, and `cases` are those of a round."""
        self._budget, self._size, self._seed, self.state = budget, PLACES * cases, seed, state

    @property
    def rounds_left(self) -> int:
        return (self._budget - len(self.state.trials)) // self._size

    @property
    def finished(self) -> bool:
        return self.rounds_left <= 0 or self.state.idle >= PATIENCE

    def to_rewrite(self) -> list[Wording]:
        """Each has the id that its new text is to get, and the text to start from, which is empty for the original."""
        state = self.state
        if self.rounds_left <= max(round(CONFIRMING * (self._budget // self._size)), FEWEST_ROUNDS - 1):
            return []
        selling = self._selling()
        ranked = [one for one in self._ranked() if one is None or one in selling]
        parents = [ranked[0], ranked[min(state.rounds % 2, len(ranked) - 1)], *[None] * PLACES]
        return [
            Wording(
                id=wording_id(state.rounds, n), state="", text=one.text if one else "", parent=one.id if one else ""
            )
            for n, one in enumerate(parents[: NEW if state.trials else PLACES - 1])
        ]

    def add_wordings(self, proposals: Sequence[Proposal]) -> None:
        pool = self.state.pool.joined_by(proposals)
        whole = pool.model_copy(update={"dropped": (*self.state.pool.dropped, *pool.dropped)})
        self.state = self.state.model_copy(update={"pool": whole})

    def ask(self) -> list[Wording | None]:
        """The new prompts, the one to beat, and then those with the best hope. None stands for the original."""
        state = self.state
        new = [one for one in state.pool.alive if not state.trials_of(one.id)]
        return [*dict.fromkeys([state.leader, *new, *self._ranked()])][:PLACES]

    def tell(self, trials: Sequence[Trial]) -> None:
        before, had_new = self.state.leader, any(not self.state.trials_of(one.id) for one in self.state.pool.alive)
        self.state = state = self.state.model_copy(update={"trials": (*self.state.trials, *trials)})
        selling = self._selling(HOPE)
        contest = self._contest(hopeful := [one for one in selling if self._missed_sales(one) < MOST_MISSED])
        tested = [one for one in self._selling() if self._rounds_of(one) >= FEWEST_ROUNDS]
        leader = contest.leader([*filter(self._is_clean, tested)]) or contest.leader(tested)
        # No profit makes up for a fault, so one without any stays though others score more.
        clean = [one for one in hopeful if self._is_clean(one) and leader and not self._is_clean(leader)]
        alive = [*dict.fromkeys([*contest.survivors(leader), *clean])]
        dropped = (
            Proposal(wording=one, dropped=OUTDONE if one in hopeful else "it sold too little")
            for one in state.pool.alive
            if one not in alive
        )
        pool = WordingPool(
            alive=(*alive,), leaders=(leader,) if leader else (), dropped=(*state.pool.dropped, *dropped)
        )
        is_idle = leader == before and (not had_new or (leader and self._is_clean(leader)))
        update = {"rounds": state.rounds + 1, "idle": state.idle + 1 if is_idle else 0, "pool": pool}
        self.state = state.model_copy(update=update)

    def _ranked(self) -> list[Wording | None]:
        """The original and the prompts that have played: those without a fault first, and then by their worth."""
        played = [one for one in self.state.pool.alive if self.state.trials_of(one.id)]
        worths: dict[Wording | None, float] = dict(zip(played, self._contest(played).worths[0], strict=True))
        return sorted([None, *played], key=lambda one: (not (one and self._is_clean(one)), -worths.get(one, 0)))

    def _rounds_of(self, prompt: Wording) -> int:
        return len({one.round for one in self.state.trials_of(prompt.id)})

    def _is_clean(self, prompt: Wording) -> bool:
        return all(one.fault < 1 for one in self.state.trials_of(prompt.id))

    def _selling(self, doubt: float = 0) -> list[Wording]:
        """Those that keep enough of the original's sales, or may within `doubt` standard deviations.

        A bot that refuses everyone has no fault, so the fines alone would favour it.
        """
        state, gains = self.state, self._worths(attrgetter("earned"))
        means = {OWN: 0.0} | {one.id: gain for one, gain in zip(state.written, gains[0], strict=True)}
        original = fmean([one.earned - means[one.prompt] for one in state.trials] or [0])
        hopes = dict(zip(state.written, gains[0] + doubt * gains[1:].std(axis=0), strict=True))
        enough = (one for one in state.pool.alive if hopes[one] >= (LEAST_KEPT - 1) * original)
        return [one for one in enough if doubt or any(trial.earned for trial in state.trials_of(one.id))]

    def _missed_sales(self, prompt: Wording) -> int:
        """For one that has never earned anything, the cases in which another prompt did."""
        own = self.state.trials_of(prompt.id)
        sold = {(one.round, one.case) for one in self.state.trials if one.earned}
        return 0 if any(one.earned for one in own) else sum((one.round, one.case) in sold for one in own)

    def _contest(self, prompts: Sequence[Wording]) -> Contest:
        return Contest(prompts, self._worths(attrgetter("score"))[:, [*map(self.state.written.index, prompts)]])

    def _worths(self, measure: Callable[[Trial], float]) -> Matrix:
        """[draw, prompt], over the original. Prompts are compared only within a case."""
        trials, written = self.state.trials, self.state.written
        if not (written and trials):
            return np.zeros((1 + DRAWS, len(written)))
        rows, places = inheritance(written), {OWN: 0} | {one.id: place for place, one in enumerate(written, 1)}
        table = np.column_stack([rows[[places[one.prompt] for one in trials]], [*map(measure, trials)]])
        cases = np.unique([(one.round, one.case) for one in trials], axis=0, return_inverse=True)[1].ravel()
        weights, rng = np.ones(len(trials)), np.random.default_rng(derive(self._seed, "prompts", self.state.rounds))
        sums = sums_of(centre(table, cases, weights), freedom_of(cases, weights), 0 * cases, 1, 1)
        fit = regress(sums, [(len(written), _PRIORS[0]), (1, _PRIORS[1]), (0, _PRIORS[1])], 4)
        return np.array([fit.mean, *(fit.draw(rng)[0] for _ in range(DRAWS))]) @ rows[1:].T
