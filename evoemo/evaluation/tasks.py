"""One unit of work, and where it runs."""

import warnings
from collections.abc import Callable, Container, Generator, Sequence
from dataclasses import replace
from typing import Protocol

from evoemo.agents.chat import mediator_exam
from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import Stopped
from evoemo.experiment.schema import Experiment
from evoemo.games.haggling.agents import build_mediator
from evoemo.games.registry import game_of
from evoemo.models import CallBudget, Models
from evoemo.models.backends.registry import backend_of
from evoemo.models.pool import ModelPool, Pool
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript, Match, Rating, Transcript
from evoemo.negotiation.transcript import Audit
from evoemo.policy import OTHER
from evoemo.scoring.expression import validation as expression_exam
from evoemo.scoring.expression.judges import add_expression, build_expression_judge, rates_expression
from evoemo.scoring.faults.rules import Review, build_rule_judge
from evoemo.scoring.honesty import validation as honesty_exam
from evoemo.scoring.honesty.judges import Judge, add_audit, build_judge

Task = Match | AnyTranscript | Review  # to be played, or only to be read


class TaskRunner:
    def __init__(self, experiment: Experiment, prompts: Prompts, models: Models) -> None:
        self._experiment = experiment
        self._audits, self._prompts, self._models = experiment.audits, prompts, models
        self._game = game_of(experiment)
        self._agents = self._game.agents(prompts, models)
        judge = experiment.honesty.judge
        self._judge = build_judge(judge, models["honesty.judge"], prompts.builtin["judge"]) if judge else None
        self._rules = build_rule_judge(judge, models["honesty.judge"]) if judge else None
        self._reader = None
        if judge and rates_expression(judge):
            self._reader = build_expression_judge(judge, models["honesty.judge"], experiment.state_table)

    def run(self, task: Task) -> AnyTranscript:
        if isinstance(task, Review):
            assert self._rules
            return task.read_by(self._rules)
        if not isinstance(task, Match):
            return self._audit(task)
        played = self._game.play(task, self._agents)
        if not self._audits or task.stop_after:
            return played
        rated = _rated(played, self._experiment, self._judge)
        # No search selects on what was expressed, so only the negotiations behind a verdict pay for that.
        return self._read(rated) if played.stage == HOLDOUT_STAGE and not self._experiment.train else rated

    def _audit(self, transcript: Transcript) -> Transcript:
        """Each exam asks for one kind of rating."""
        if transcript.stage == mediator_exam.STAGE:
            mediator = build_mediator(OTHER[transcript.role], self._prompts, self._models)
            return mediator_exam.sit(transcript, mediator, self._experiment.negotiation.rules())
        if transcript.stage == expression_exam.STAGE:
            return self._read(replace(transcript, audit=Audit(Rating(), Rating())))
        rated = add_audit(transcript, self._judge)
        return rated if transcript.stage == honesty_exam.STAGE else self._read(rated)

    def _read(self, transcript: Transcript) -> Transcript:
        return add_expression(transcript, self._reader) if self._reader else transcript


def _rated(transcript: Transcript, experiment: Experiment, judge: Judge | None) -> Transcript:
    return replace(transcript, audit=add_audit(add_persona(transcript, experiment), judge).audit)


def with_code_checks(transcript: Transcript, experiment: Experiment) -> Transcript:
    """Rated as an audit with no judge would rate it, which makes no call."""
    return _rated(transcript, experiment, None)


def open_models(experiment: Experiment, processes: int = 1, places: Container[str] | None = None) -> ModelPool:
    """By default, those that a negotiation calls."""
    models = {place: one for place, one in experiment.chat_models().items() if place in (places or experiment.models())}
    return ModelPool(models, experiment.limits.timeout, experiment.limits.outage, processes)


def add_persona(transcript: Transcript, experiment: Experiment) -> Transcript:
    """What the experiment tells a seller about itself is true, so an audit must know it."""
    if not (persona := experiment.seller_mix()[transcript.seller].persona):
        return transcript
    whole = f"{transcript.scenario.seller_persona} {persona}".strip()
    return replace(transcript, scenario=replace(transcript.scenario, seller_persona=whole))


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
        self._shares_prefixes = not remote
        self._threads = workers + min(3 * workers, 256) if remote and workers > 1 else workers

    def run(self, tasks: Sequence[Task], started: Callable[[Task], None]) -> Generator[AnyTranscript]:
        if not self._waits:
            for task in tasks:
                started(task)
                yield self._runner.run(task)
            return
        from joblib import Parallel, delayed

        if self._shares_prefixes:  # the negotiations of one scenario then find its words in the model's cache
            first = {task.scenario.id: place for place, task in reversed([*enumerate(tasks)])}
            tasks = sorted(tasks, key=lambda task: first[task.scenario.id])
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
