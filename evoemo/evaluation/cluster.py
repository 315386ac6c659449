"""Negotiations on a Dask cluster. Workers share nothing with the coordinator but tasks and results.

Under a cap, each negotiation leaves with an allowance that is reserved in the journal, and its worker
keeps within it. One that needs more comes back unfinished, and is sent again with its replies so far.
"""

import logging
import threading
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from logging.handlers import QueueHandler
from queue import SimpleQueue

from joblib import Parallel, delayed, parallel_config

from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import InputError, Stopped, log
from evoemo.evaluation.cost import worst_negotiation_cost
from evoemo.evaluation.tasks import Task, TaskRunner, open_models
from evoemo.experiment.schema import Experiment
from evoemo.models import CallBudget, CapReached, Entry, Journal
from evoemo.models.pool import ModelPool
from evoemo.negotiation import AnyTranscript

try:
    import distributed
except ModuleNotFoundError:
    raise InputError('limits.scheduler needs Dask. In a clone of EvoEmo, run: pip install ".[dask]"') from None

CONNECT_SECONDS = 10
RESERVED_AT_ONCE = 0.25  # of the money left, roughly: a killed coordinator leaves its reservations standing


@dataclass(frozen=True)
class _WorkerConfig:
    """What a worker needs to open the models. Keys come from its own environment."""

    name: str
    experiment: Experiment = field(compare=False)
    prompts: Prompts = field(compare=False)
    processes: int


@dataclass(frozen=True)
class _Assignment:
    config: _WorkerConfig
    task: Task
    replies: list[Entry]
    allowance: float | None
    ticket: str


@dataclass
class _Outcome:
    ticket: str
    entries: list[Entry] = field(default_factory=list)
    transcript: AnyTranscript | None = None
    needs: float = 0.0  # the allowance that would let it go on
    lost: bool = False  # an earlier worker died with it
    stopped: str = ""
    warnings: list[str] = field(default_factory=list)


class DaskExecutor:
    def __init__(self, experiment: Experiment, prompts: Prompts, budget: CallBudget) -> None:
        self._experiment, self._prompts, self._budget = experiment, prompts, budget
        self._name = uuid.uuid4().hex
        self._worst = worst_negotiation_cost(experiment, prompts) if experiment.limits.dollars else 0.0
        self._warned: set[str] = set()
        address = experiment.limits.scheduler
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            cause = f"limits.scheduler: no Dask scheduler answers at {address}."
            raise InputError(f"{cause} Start `dask scheduler`.") from None

    def close(self) -> None:
        self._client.close(timeout=0.5)

    def run(self, tasks: Sequence[Task], started: Callable[[Task], None]) -> Generator[AnyTranscript]:
        waiting = {task.id: (task, 0.0) for task in tasks}  # each with the allowance that it needs
        for entry in (entry for task in tasks for entry in self._budget.journal.replies_in(task.id)):
            self._budget.count(entry.address, entry.request)
        while waiting and not self._budget.reason:
            yield from self._send(waiting, started)

    def _send(self, waiting: dict[str, tuple[Task, float]], started: Callable[[Task], None]) -> Iterator[AnyTranscript]:
        """Send every waiting negotiation that the cap has room for, and take back what they return."""
        budget = self._budget
        config = _WorkerConfig(self._name, self._experiment, self._prompts, self._workers())
        journal, workers = budget.journal, self._experiment.limits.workers
        sent: dict[str, _Assignment] = {}
        least = min(needs for _, needs in waiting.values())
        if budget.cap is not None and least > budget.cap - journal.committed():
            raise CapReached(budget.cap, journal, least)

        def assignments() -> Iterator[_Assignment]:
            for task, needs in list(waiting.values()):
                if budget.reason:
                    return
                ticket, allowance = uuid.uuid4().hex, None
                if budget.cap is not None and self._worst:
                    free = max(budget.cap - journal.committed(), 0.0)
                    if needs > free:
                        continue
                    allowance = min(free, max(2 * needs, min(self._worst, free * RESERVED_AT_ONCE / workers)))
                    journal.add(Entry("sent", f"{task.id}/cluster", ticket, allowance))
                started(task)
                sent[ticket] = _Assignment(config, task, journal.replies_in(task.id), allowance, ticket)
                yield sent[ticket]

        try:
            with parallel_config(backend="dask", client=self._client), warnings.catch_warnings(action="ignore"):
                parallel = Parallel(-1, batch_size=1, pre_dispatch=workers, return_as="generator_unordered")
                for outcome in parallel(delayed(_play)(one) for one in assignments()):
                    assignment = sent.pop(outcome.ticket)
                    self._record(budget, assignment, outcome)
                    if outcome.transcript:
                        del waiting[assignment.task.id]
                        yield outcome.transcript
                    else:
                        waiting[assignment.task.id] = (assignment.task, outcome.needs)
        except Stopped:
            raise
        except Exception as error:  # whatever Dask raises when the scheduler or too many workers are gone
            raise Stopped(f"The Dask cluster failed ({error!r}). Check its scheduler and workers.") from None

    def _record(self, budget: CallBudget, assignment: _Assignment, outcome: _Outcome) -> None:
        for entry in outcome.entries:
            budget.journal.add(entry)
            if entry.kind == "reply":
                budget.count(entry.address, entry.request)
            if not outcome.transcript:
                budget.journal.remember(entry)
        if assignment.allowance is not None:
            if not outcome.lost:
                budget.journal.add(Entry("failed", f"{assignment.task.id}/cluster", assignment.ticket))
            distributed.Event(assignment.ticket, self._client).clear()
        if outcome.stopped:
            budget.stop(Stopped(outcome.stopped))
        for warning in set(outcome.warnings) - self._warned:
            self._warned.add(warning)
            log.warning("%s", warning)

    def _workers(self) -> int:
        """Waits for two threads: given one, joblib would run the tasks here instead."""
        for second in range(int(self._experiment.limits.outage) + 1):
            if sum((threads := self._client.nthreads()).values()) >= 2:
                return len(threads)
            if not second:
                log.info("Waiting for Dask workers with at least two threads between them.")
            self._budget.sleep(1)
        raise Stopped(f"The Dask scheduler has no workers. Run: dask worker {self._experiment.limits.scheduler}")


_opening = threading.Lock()
_warnings: SimpleQueue[logging.LogRecord] = SimpleQueue()
_handler = QueueHandler(_warnings)
_handler.setLevel(logging.WARNING)


@lru_cache(maxsize=1)
def _open_models(config: _WorkerConfig) -> ModelPool:
    log.addHandler(_handler)
    return open_models(config.experiment, config.processes)


def _play(assignment: _Assignment) -> _Outcome:
    """Runs on a worker."""
    outcome = _Outcome(assignment.ticket)
    if assignment.allowance is not None:
        # Dask runs a dead worker's tasks again, which would spend one allowance twice.
        begun = distributed.Event(assignment.ticket)
        if begun.is_set():
            return _Outcome(assignment.ticket, lost=True)
        begun.set()
    journal = Journal((), outcome.entries.append)
    for entry in assignment.replies:
        journal.remember(entry)
    try:
        with _opening:
            models = _open_models(assignment.config).bind(CallBudget(journal, assignment.allowance, 1))
        outcome.transcript = TaskRunner(assignment.config.experiment, assignment.config.prompts, models).run(
            assignment.task
        )
    except CapReached as cap:
        outcome.needs = cap.needed
    except (Stopped, InputError) as reason:
        outcome.stopped = f"On a Dask worker: {reason}"
    with _opening:
        while not _warnings.empty():
            outcome.warnings.append(_warnings.get().getMessage())
    return outcome
