"""Plays many negotiations at once, and stops when going on would only waste money."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import Stopped
from evoemo.evaluation.cases import Case
from evoemo.evaluation.cost import SAMPLED, check_prices, negotiation_cost, rewrite_cost, task_cost
from evoemo.evaluation.estimate import announce_cost
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import Executor, LocalExecutor, Task, open_models
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import WRITER
from evoemo.experiment.sources import require_instructions
from evoemo.market import BaseScenario
from evoemo.models import Ask, CallBudget, Entry, Journal, open_journal
from evoemo.models.calls import model_hash
from evoemo.models.pool import Pool, identity_of
from evoemo.negotiation import HOLDOUT_STAGE, PROBE_STAGE, AnyTranscript, Candidate, Match, Transcript
from evoemo.policy import Role
from evoemo.scoring.faults.rules import Review
from evoemo.scoring.objectives import is_own
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import Tally
from evoemo.storage.spend import record_spend

T = TypeVar("T")
GRACE_SECONDS = 0.7  # after Ctrl-C, for replies that are nearly here
FEWEST_JUDGED = 30  # negotiations, before their voids can stop a stage that is under way


class MostlyVoid(Stopped):
    def __init__(self, voids: Sequence[AnyTranscript], ended: int) -> None:
        super().__init__(
            f"Most negotiations are void ({len(voids)} of the {ended} that ended). For example, "
            f"{voids[-1].void_reason.removesuffix('.')}. Once that is mended, they are asked "
            "again. To go on regardless, use --set limits.void=1."
        )


class Evaluator:
    """Making one opens the models, and writes nothing. It plays inside `journalling`."""

    def __init__(
        self,
        experiment: Experiment,
        prompts: Prompts,
        progress: Progress,
        pool: Pool | None = None,
        tolerated: Collection[Role] = (),
        *,
        writes: bool = False,
    ) -> None:
        """`pool` stands in for its models. The voids of the `tolerated` sides stop nothing.

        If it `writes`, it opens the writer too, which is always called from this process.
        """
        check_prices(experiment)
        require_instructions(experiment)
        self._experiment, self._prompts = experiment, prompts
        self._own_scorer = experiment.scorer() if is_own(experiment.objective) else None
        self._announced = self._played = False
        self._tolerated = tolerated
        self.progress = progress
        self._limits = limits = experiment.limits
        self._budget = CallBudget(Journal(), limits.dollars, limits.workers)
        self._total = Tally()
        self._costs_money = experiment.costs_money
        self._folder: RunFolder | None = None
        if writes:
            pool = open_models(experiment, places=[WRITER] if limits.scheduler else experiment.chat_models())
        self._pool = pool
        if limits.scheduler:
            from evoemo.evaluation.cluster import DaskExecutor

            self._executor: Executor = DaskExecutor(experiment, prompts, self._budget)
        else:
            self._executor = LocalExecutor(experiment, prompts, self._budget, pool)

    @contextmanager
    def journalling(self, folder: RunFolder, planned: int, done: int = 0) -> Iterator[None]:
        """Inside another, it only starts the count of progress anew. So several pieces of work can share a journal."""
        self._budget.asked = 0
        if self._folder:
            self.progress.begin(self._budget, done, planned)
            yield
            return
        with open_journal(folder.journal) as self._budget.journal:
            self._folder = folder
            self._record_spend()
            self.progress.begin(self._budget, done, planned)
            try:
                yield
            except BaseException:
                self._budget.stop(Stopped("The run was interrupted."))
                raise
            finally:
                self._budget.settle(GRACE_SECONDS)
                with suppress(OSError):  # a full disk has its own message on the way
                    self._record_spend()
                    if self._played:  # a report may have been written in the meantime
                        folder.remove_derived()
                self._folder, self._played = None, False

    def announce(
        self,
        what: str,
        scenarios: Sequence[BaseScenario],
        negotiations: int,
        generation: int = 0,
        reviews: Sequence[Review] = (),
        rewrites: int = 0,
    ) -> None:
        """Only the first is heard, which is that of the whole work. `generation` is the size of one.

        `reviews` are samples, if each negotiation gets one.
        """
        if self._costs_money and scenarios and not self._announced:
            each, self._announced = negotiation_cost(self._experiment, self._prompts, scenarios).priced, True
            each += task_cost(self._experiment, self._prompts, reviews).priced if reviews else 0
            writing = rewrites and rewrites * rewrite_cost(self._experiment).priced
            announce_cost(what, self._experiment, negotiations * each + writing, self._spent, generation * each)

    def announce_audit(self, what: str, transcripts: Sequence[Transcript]) -> None:
        if self._costs_money:
            sample = transcripts[:: max(len(transcripts) // SAMPLED, 1)]
            each = task_cost(self._experiment, self._prompts, sample).priced
            announce_cost(what, self._experiment, len(transcripts) * each, self._spent)

    @property
    def _spent(self) -> float:
        return self._budget.journal.committed()

    def _record_spend(self) -> None:
        if self._costs_money and self._folder:
            record_spend(self._folder.path, self._budget.journal.spend)

    def play(self, stage: str, candidates: Sequence[Candidate], cases: Sequence[Case]) -> list[AnyTranscript]:
        """Each candidate in each case, in that order."""
        matches = [case.match(stage, one, n) for one in candidates for n, case in enumerate(cases)]
        return self.play_matches(stage, matches)

    def play_matches(self, stage: str, matches: Sequence[Match], *, needs_one: bool = False) -> list[AnyTranscript]:
        """The rewards of a user's own objective are stored with each negotiation that was played to its end.

        With `needs_one`, no side's voids are tolerated if every match is void.
        """
        played, own = self._run(stage, matches, needs_one=needs_one), self._own_scorer
        return (
            [own.with_rewards(one, self._experiment.roles) for one in played]
            if own and stage != PROBE_STAGE
            else played
        )

    @contextmanager
    def distinct_calls(self) -> Iterator[Collection[object]]:
        """Those made or replayed within it. One that a restart makes again counts once, as in an unbroken run."""
        self._budget.distinct = calls = set[tuple[str, str]]()
        try:
            yield calls
        finally:
            self._budget.distinct = None

    def ignores_temperature(self, role: Role) -> bool:
        """Whether every model of that side has shown that it takes none."""
        models, known = (side.as_model() for side in self._experiment.sides_of(role).values()), self._budget.journal
        return bool(known.without_temperature) and all(
            model and model_hash(identity_of(model)) in known.without_temperature for model in models
        )

    def audit(self, stage: str, transcripts: Sequence[Transcript | Review]) -> list[Transcript]:
        return self._run(stage, transcripts)

    def write(self, tasks: Sequence[Callable[[Ask], T]]) -> list[T]:
        """Each is given the writer. They run at once, and a stop waits for the calls in flight."""
        from joblib import Parallel, delayed

        assert self._pool
        writer, self.progress.stage = self._pool.bind(self._budget)[WRITER], "writing"

        def attempt(task: Callable[[Ask], T]) -> list[T]:
            try:
                return [task(writer)]
            except Stopped as reason:
                self._budget.stop(reason)
                return []

        done = Parallel(max(len(tasks), 1), backend="threading")(map(delayed(attempt), tasks))
        self._budget.check()
        return [one for (one,) in done]

    def _run(self, stage: str, tasks: Sequence[Task], *, needs_one: bool = False) -> list[AnyTranscript]:
        self.progress.stage = stage
        if self._folder and not self._played:
            self._played = True
            self._folder.remove_derived()
        started, ended, voids = set[str](), {}, []
        with closing(self._executor.run(tasks, lambda task: started.add(task.id))) as finished:
            for transcript in finished:
                self.progress.done += 1
                ended[transcript.id] = transcript
                if transcript.outcome == "void" and transcript.voided_by not in self._tolerated:
                    voids.append(transcript)
                    # Voids end sooner than other negotiations, so they are set against all that have started.
                    if len(voids) > self._limits.void * max(len(started), FEWEST_JUDGED):
                        self._budget.stop(MostlyVoid(voids, len(ended)))
        if needs_one and all(one.outcome == "void" for one in ended.values()):
            voids = [*ended.values()]
        self._total += Tally(negotiations=len(ended), void=len(voids))
        # A small stage of the search may be void by bad luck. A verdict must never rest on what is left of one.
        judged = self._total if stage != HOLDOUT_STAGE else Tally(negotiations=len(ended), void=len(voids))
        if voids and judged.void > self._limits.void * judged.negotiations:
            self._budget.stop(MostlyVoid(voids, len(ended)))
        if isinstance(self._budget.reason, MostlyVoid):
            for void in voids:  # or a resume would replay the same replies, and stop again
                for number in void.at_fault:
                    self._budget.journal.add(Entry("discard", f"{void.id}/{number}"))
        self._budget.check()
        self._record_spend()
        self.progress.stage_ended()
        return [ended[task.id] for task in tasks]

    def close(self) -> None:
        self._executor.close()
        if self._pool and self._limits.scheduler:
            self._pool.close()
