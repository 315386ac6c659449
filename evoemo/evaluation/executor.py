"""Where tasks run."""

import warnings
from collections.abc import Callable, Generator, Sequence
from typing import Protocol

from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import Stopped
from evoemo.evaluation.tasks import Task, TaskRunner, open_models
from evoemo.experiment.schema import Experiment
from evoemo.models import CallBudget
from evoemo.models.backends.registry import backend_of
from evoemo.models.pool import Pool
from evoemo.negotiation import AnyTranscript


class Executor(Protocol):
    def run(self, tasks: Sequence[Task], started: Callable[[Task], None]) -> Generator[AnyTranscript]:
        """Yields transcripts in any order, until all have ended or the budget is stopped."""

    def close(self) -> None: ...


class LocalExecutor:
    def __init__(self, experiment: Experiment, prompts: Prompts, budget: CallBudget, pool: Pool | None = None) -> None:
        self._budget = budget
        self._pool = pool or open_models(experiment)
        self._runner = TaskRunner(experiment, prompts, self._pool.bind(budget))
        models, workers = experiment.models().values(), experiment.limits.workers
        # The simulator is bound by the processor, and threads only slow it down.
        self._waits = bool(models) or any(side.agent for side in experiment.sides().values())
        # With more negotiations open than calls allowed, no worker idles while a stage's last ones end.
        remote = any(not backend_of(model).in_process for model in models)
        self._threads = workers + min(3 * workers, 256) if remote and workers > 1 else workers

    def run(self, tasks: Sequence[Task], started: Callable[[Task], None]) -> Generator[AnyTranscript]:
        if not self._waits:
            for task in tasks:
                started(task)
                yield self._runner.run(task)
            return
        from joblib import Parallel, delayed

        parallel = Parallel(self._threads, backend="threading", batch_size=1, return_as="generator_unordered")
        results = parallel(delayed(self._attempt)(task, started) for task in tasks if not self._budget.reason)
        try:
            yield from filter(None, results)
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib's note on tasks that were never started
                results.close()

    def _attempt(self, task: Task, started: Callable[[Task], None]) -> AnyTranscript | None:
        try:
            self._budget.check()
            started(task)
            return self._runner.run(task)
        except Stopped as reason:  # the other threads end too, once their calls in flight are journalled
            self._budget.stop(reason)
            return None

    def close(self) -> None:
        self._pool.close()
