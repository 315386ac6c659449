"""Negotiations on a Dask cluster. Workers share nothing with the coordinator but tasks and results.

Under a cap, each negotiation leaves with an allowance that is reserved in the journal, and its worker
keeps within it. One that needs more comes back unfinished, and is sent again with its replies so far.
"""

import logging
import threading
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from logging.handlers import QueueHandler
from queue import SimpleQueue

from joblib import Parallel, delayed, parallel_config

from evoemo.errors import InputError, Stopped
from evoemo.evaluation.cost import worst_negotiation_cost
from evoemo.evaluation.tasks import ModelPool, Task
from evoemo.experiment.schema import Experiment
from evoemo.models.budget import CallBudget, CapReached
from evoemo.models.journal import Entry, Journal
from evoemo.negotiation.transcript import Transcript
from evoemo.storage.formats import Prompts

try:
    import distributed
except ModuleNotFoundError:
    raise InputError('limits.scheduler needs Dask. In a clone of EvoEmo, run: pip install ".[dask]"') from None

CONNECT_SECONDS = 10
RESERVED_AT_ONCE = 0.25  # of the money left, roughly: a killed coordinator leaves its reservations standing
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _WorkerConfig:
    """What a worker needs to open the models. Keys come from its own environment."""

    name: str
    experiment: Experiment = field(compare=False)
    prompts: Prompts = field(compare=False)
    processes: int


@dataclass(frozen=True)
class _Assignment:
    troupe: _WorkerConfig
    match: Task
    replies: list[Entry]
    allowance: float | None
    ticket: str


@dataclass
class _Outcome:
    ticket: str
    entries: list[Entry] = field(default_factory=list)
    transcript: Transcript | None = None
    needs: float = 0.0  # the allowance that would let it go on
    lost: bool = False  # an earlier worker died with it
    stopped: str = ""
    warnings: list[str] = field(default_factory=list)


class DaskExecutor:
    def __init__(self, experiment: Experiment, prompts: Prompts) -> None:
        self._experiment = experiment
        self._prompts = prompts
        self._name = uuid.uuid4().hex
        self._worst = worst_negotiation_cost(experiment, prompts) if experiment.limits.dollars else 0.0
        self._warned: set[str] = set()
        address = experiment.limits.scheduler
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"limits.scheduler: no Dask scheduler answers at {address}. Start `dask scheduler`."
            ) from None

    def close(self) -> None:
        self._client.close(timeout=0.5)

    def runner(self, budget: CallBudget) -> Callable[[Iterator[Task], Callable[[], None]], Generator[Transcript]]:
        def run(matches: Iterator[Task], started: Callable[[], None]) -> Generator[Transcript]:
            waiting = {match.id: (match, 0.0) for match in matches}
            begun: set[str] = set()

            def sending(match: Task) -> None:
                if match.id not in begun:
                    begun.add(match.id)
                    started()

            while waiting and not budget.reason:
                yield from self._wave(budget, waiting, sending)

        return run

    def _wave(
        self, budget: CallBudget, waiting: dict[str, tuple[Task, float]], sending: Callable[[Task], None]
    ) -> Generator[Transcript]:
        """Send every waiting negotiation that the cap has room for, and take back what they return."""
        troupe = _WorkerConfig(self._name, self._experiment, self._prompts, self._workers(budget))
        journal, workers = budget.journal, self._experiment.limits.workers
        sent: dict[str, _Assignment] = {}
        least = min(needs for _, needs in waiting.values())
        if budget.cap is not None and least > budget.cap - journal.committed():
            raise CapReached(budget.cap, journal, least)

        def tasks() -> Iterator[_Assignment]:
            for match, needs in list(waiting.values()):
                if budget.reason:
                    return
                ticket, allowance = uuid.uuid4().hex, None
                if budget.cap is not None and self._worst:
                    free = max(budget.cap - journal.committed(), 0.0)
                    if needs > free:
                        continue
                    allowance = min(free, max(2 * needs, min(self._worst, free * RESERVED_AT_ONCE / workers)))
                    journal.add(Entry("sent", f"{match.id}/cluster", ticket, allowance))
                sending(match)
                sent[ticket] = _Assignment(troupe, match, journal.replies_in(match.id), allowance, ticket)
                yield sent[ticket]

        try:
            with parallel_config(backend="dask", client=self._client), warnings.catch_warnings(action="ignore"):
                parallel = Parallel(-1, batch_size=1, pre_dispatch=workers, return_as="generator_unordered")
                for back in parallel(delayed(_play)(task) for task in tasks()):
                    task = sent.pop(back.ticket)
                    self._record(budget, task, back)
                    if back.transcript:
                        del waiting[task.match.id]
                        yield back.transcript
                    else:
                        waiting[task.match.id] = (task.match, back.needs)
        except Stopped:
            raise
        except Exception as error:  # whatever Dask raises when the scheduler or too many workers are gone
            raise Stopped(f"The Dask cluster failed ({error!r}). Check its scheduler and workers.") from None

    def _record(self, budget: CallBudget, task: _Assignment, back: _Outcome) -> None:
        for entry in back.entries:
            budget.journal.add(entry)
            budget.asked += entry.kind == "reply"
            if not back.transcript:
                budget.journal.remember(entry)
        if task.allowance is not None:
            if not back.lost:
                budget.journal.add(Entry("failed", f"{task.match.id}/cluster", task.ticket))
            distributed.Event(task.ticket, self._client).clear()
        if back.stopped:
            budget.stop(Stopped(back.stopped))
        for warning in set(back.warnings) - self._warned:
            self._warned.add(warning)
            log.warning("%s", warning)

    def _workers(self, budget: CallBudget) -> int:
        """Waits for two threads: given one, joblib would run the tasks here instead."""
        for second in range(int(self._experiment.limits.outage) + 1):
            if sum((threads := self._client.nthreads()).values()) >= 2:
                return len(threads)
            if not second:
                log.info("Waiting for Dask workers with at least two threads between them.")
            budget.sleep(1)
        raise Stopped(f"The Dask scheduler has no workers. Run: dask worker {self._experiment.limits.scheduler}")


_opening = threading.Lock()
_warnings: SimpleQueue[logging.LogRecord] = SimpleQueue()
_handler = QueueHandler(_warnings)
_handler.setLevel(logging.WARNING)


@lru_cache(maxsize=1)
def _open_models(troupe: _WorkerConfig) -> ModelPool:
    logging.getLogger("evoemo").addHandler(_handler)
    return ModelPool(troupe.experiment, troupe.prompts, troupe.processes)


def _play(task: _Assignment) -> _Outcome:
    """Runs on a worker."""
    back = _Outcome(task.ticket)
    if task.allowance is not None:
        # Dask runs a dead worker's tasks again, which would spend one allowance twice.
        begun = distributed.Event(task.ticket)
        if begun.is_set():
            return _Outcome(task.ticket, lost=True)
        begun.set()
    journal = Journal((), back.entries.append)
    for entry in task.replies:
        journal.remember(entry)
    try:
        with _opening:
            cast = _open_models(task.troupe)
        back.transcript = cast.players(CallBudget(journal, task.allowance, 1))(task.match)
    except CapReached as cap:
        back.needs = cap.needed
    except (Stopped, InputError) as reason:
        back.stopped = f"On a Dask worker: {reason}"
    with _opening:
        while not _warnings.empty():
            back.warnings.append(_warnings.get().getMessage())
    return back
