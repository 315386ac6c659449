"""Plays many negotiations at once, and stops when going on would only waste money."""

import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from evoemo.errors import Stopped
from evoemo.evaluation.cost import check_prices
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import ModelPool, Play, Task
from evoemo.experiment.schema import Experiment
from evoemo.market.scenarios import Scenario
from evoemo.models.budget import CallBudget
from evoemo.models.journal import Entry, Journal, JournalFile, load_journal
from evoemo.negotiation.match import Candidate, Match
from evoemo.negotiation.transcript import Transcript
from evoemo.storage.folder import save_transcripts
from evoemo.storage.formats import Prompts, Tally

GRACE_SECONDS = 0.7  # after Ctrl-C, for replies that are nearly here
FEWEST_JUDGED = 30  # negotiations, before their voids can stop a stage that is under way
# Given matches and a function to call as each one starts, a runner yields their transcripts in any order.
Runner = Callable[[Iterator[Task], Callable[[], None]], Generator[Transcript]]


@dataclass(frozen=True)
class Case:
    """One scenario, seller and seed, which every policy of a stage meets."""

    scenario: Scenario
    seller: str
    seed: int

    def match(self, stage: str, candidate: Candidate, number: int) -> Match:
        return Match(f"{stage}/{candidate.policy.id}/{number}", candidate, self.scenario, self.seed, self.seller)


@dataclass
class _Count:
    started: int = 0
    ended: int = 0
    held: int = 0
    voids: list[Transcript] = field(default_factory=list)


class Evaluator:
    def __init__(self, experiment: Experiment, budget: CallBudget, runner: Runner, progress: Progress) -> None:
        self._experiment = experiment
        self._budget = budget
        self._runner = runner
        self._progress = progress
        self._total = Tally()

    def play(
        self,
        stage: str,
        candidates: Sequence[Candidate],
        cases: Sequence[Case],
        path: Path,
        take: Callable[[Transcript], None],
    ) -> Tally:
        """Play each candidate in each case."""
        matches = (
            case.match(stage, candidate, number) for candidate in candidates for number, case in enumerate(cases)
        )
        return self.run(stage, matches, path, take)

    def run(self, stage: str, jobs: Iterable[Task], path: Path, take: Callable[[Transcript], None]) -> Tally:
        """Transcripts go to `path` and to `take`, in the order of the jobs."""
        self._progress.stage = stage
        count = _Count()

        def transcripts() -> Iterator[Transcript]:
            for transcript in self._in_order(jobs, count):
                take(transcript)
                yield transcript

        save_transcripts(path, transcripts())
        self._progress.stage_ended()
        tally = Tally(negotiations=count.ended, void=len(count.voids), held=count.held)
        self._total += tally
        return tally

    def _in_order(self, jobs: Iterable[Task], count: _Count) -> Iterator[Transcript]:
        order: deque[str] = deque()

        def matches() -> Iterator[Task]:
            for job in jobs:
                order.append(job.id)
                yield job

        def started() -> None:
            count.started += 1

        tolerated = self._experiment.limits.void
        early: dict[str, Transcript] = {}
        with closing(self._runner(matches(), started)) as finished:
            for transcript in finished:
                self._progress.done += 1
                count.ended += 1
                count.held += transcript.held
                if transcript.outcome == "void":
                    count.voids.append(transcript)
                    # Voids end sooner than other negotiations, so they are set against all that have started.
                    if len(count.voids) > tolerated * max(count.started, FEWEST_JUDGED):
                        self._budget.stop(_MostlyVoid(count))
                early[transcript.id] = transcript
                while order and order[0] in early:
                    yield early.pop(order.popleft())
        if self._total.void + len(count.voids) > tolerated * (self._total.negotiations + count.ended) and count.voids:
            self._budget.stop(_MostlyVoid(count))
        if isinstance(self._budget.reason, _MostlyVoid):
            for void in count.voids:  # or a resume would replay the same replies, and stop again
                for number in void.at_fault:
                    self._budget.journal.add(Entry("discard", f"{void.id}/{number}"))
        self._budget.check()


class _MostlyVoid(Stopped):
    def __init__(self, count: _Count) -> None:
        super().__init__(
            f"Most negotiations are void ({len(count.voids)} of the {count.ended} that ended). For example, "
            f"{count.voids[-1].void_reason.removesuffix('.')}. Mend the server or raise max_tokens, and they are asked "
            "again. To go on regardless, use --set limits.void=1."
        )


class Venue:
    """Where an experiment's negotiations will run. Making one checks the models, and writes nothing."""

    def __init__(self, experiment: Experiment, prompts: Prompts) -> None:
        check_prices(experiment)
        self._experiment = experiment
        self._runner: Callable[[CallBudget], Runner]
        self._resources = ExitStack()
        if experiment.limits.scheduler:
            from evoemo.evaluation.cluster import DaskExecutor

            self._runner = self._resources.enter_context(closing(DaskExecutor(experiment, prompts))).runner
        else:
            cast = self._resources.enter_context(closing(ModelPool(experiment, prompts)))
            cast.players(CallBudget(Journal((), print), None, 1))  # loads the user's own agents
            self._runner = lambda budget: _local_runner(experiment, cast.players(budget), budget)

    @contextmanager
    def evaluator(self, journal: Path, progress: Progress, done: int, planned: int) -> Iterator[Evaluator]:
        limits = self._experiment.limits
        # Read before it is opened for writing, which would take a newer format's last line for a torn one.
        past = load_journal(journal, lambda entry: file.write(entry))
        with closing(JournalFile(journal)) as file:
            budget = CallBudget(past, limits.dollars, limits.workers)
            progress.begin(budget, done, planned)
            try:
                yield Evaluator(self._experiment, budget, self._runner(budget), progress)
            finally:
                budget.stop(Stopped("The run was interrupted."))
                budget.settle(GRACE_SECONDS)

    def close(self) -> None:
        self._resources.close()


def _local_runner(experiment: Experiment, play: Play, budget: CallBudget) -> Runner:
    workers = experiment.limits.workers
    sides = [experiment.buyer, *experiment.seller_mix().values()]

    def one_by_one(matches: Iterator[Task], started: Callable[[], None]) -> Generator[Transcript]:
        for match in matches:
            started()
            yield play(match)

    def threaded(matches: Iterator[Task], started: Callable[[], None]) -> Generator[Transcript]:
        from joblib import Parallel, delayed

        counting = threading.Lock()

        def attempt(match: Task) -> Transcript | None:
            try:
                budget.check()
                with counting:
                    started()
                return play(match)
            except Stopped as reason:  # the other threads end too, once their calls in flight are journalled
                budget.stop(reason)
                return None

        # With more negotiations open than calls allowed, no worker idles while a stage's last ones end.
        hosted = any(model.kind == "hosted" for model in experiment.models().values())
        threads = workers + min(3 * workers, 256) if hosted and workers > 1 else workers
        parallel = Parallel(threads, backend="threading", batch_size=1, return_as="generator_unordered")
        results = parallel(delayed(attempt)(match) for match in matches if not budget.reason)
        try:
            yield from filter(None, results)
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib's note on tasks that were never started
                results.close()

    # The simulator is bound by the processor, and threads only slow it down.
    return threaded if experiment.models() or any(side.agent for side in sides) else one_by_one
