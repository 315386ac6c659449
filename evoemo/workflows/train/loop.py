"""The work of a training run: the held-out negotiations before, the steps, and the held-out ones after."""

from collections.abc import Sequence
from functools import lru_cache, partial

from evoemo.comparison.verdicts import compare_pairs, paired_difference
from evoemo.documents import store
from evoemo.errors import log
from evoemo.evaluation.cases import Case, holdout_cases, training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.judge_validation import require_valid_judge
from evoemo.experiment.schema import Experiment
from evoemo.models import adapters
from evoemo.negotiation import HOLDOUT_STAGE, Candidate, Transcript
from evoemo.policy import baselines
from evoemo.seeds import derive
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import save_transcripts
from evoemo.workflows.train.folder import TrainingExample, TrainingFolder, TrainingResult, TrainingStep, step_stage
from evoemo.workflows.train.measures import Values, group_rewards, measure, observation, scales_of, summarise
from evoemo.workflows.train.pool import TrainingPool
from evoemo.workflows.train.progress import TrainingProgress
from evoemo.workflows.train.sides import learner, settings_of
from evoemo.workflows.train.trainers import Rollouts, Training
from evoemo.workflows.train.weights import TrainableAdapter

Measured = list[tuple[str, Values]]  # each negotiation's listing and measures
LOGGED_STEPS = 10  # of fine-tuning, share one line


class TrainingLoop:
    """Picks up at the folder's latest checkpoint. A step that was cut off is replayed from the journal."""

    def __init__(
        self,
        folder: TrainingFolder,
        experiment: Experiment,
        evaluator: Evaluator,
        pool: TrainingPool,
        progress: TrainingProgress,
    ) -> None:
        self._folder, self._experiment, self._evaluator = folder, experiment, evaluator
        self._pool, self._progress = pool, progress
        self._settings, self._scorer = settings_of(experiment), experiment.scorer()
        self._holdout = holdout_cases(experiment, folder.setup.holdout, experiment.compare.repeats)
        self._order = lru_cache(1)(self._shuffled)
        self._played: tuple[list[Transcript], Measured] = [], []  # in the step under way
        self._losses: list[float] = []

    def run(self, adapter: TrainableAdapter | None) -> None:
        """`adapter` has the latest weights, if there are steps left."""
        folder, experiment, settings, progress = self._folder, self._experiment, self._settings, self._progress
        progress.step, progress.steps = folder.latest_step(), settings.steps
        each = settings.batch * settings.plays
        with self._evaluator.journalling(folder, each * settings.steps + 2 * len(self._holdout), each * progress.step):
            self._evaluator.announce("The training", folder.setup.train, progress.planned - progress.done)
            if settings.plays and experiment.honesty.minimum and experiment.honesty.judge and not progress.step:
                require_valid_judge(folder, experiment, self._evaluator)
                progress.done = 0
            before = self._play(HOLDOUT_STAGE, 0, ["before"], self._holdout)
            progress.training_began()
            if adapter:
                training = Training(
                    adapter, settings, experiment.seed, progress.step, partial(self._step_ended, adapter)
                )
                if settings.plays:
                    training.reinforce(self._roll_out, len(experiment.roles), learner(experiment).temperature)
                else:
                    training.fine_tune(lambda step: [example.messages for example in self._batch(step)])
            folder.save_adapter(settings.steps, self._trained_on())
            after = self._play(HOLDOUT_STAGE, settings.steps, ["after"], self._holdout)
            save_transcripts(folder.stage_path(HOLDOUT_STAGE), [*after[0], *before[0]])
            store(folder.result_file, self._result(before[1], after[1], Tally.of([*before[0], *after[0]])))

    def _play(
        self, stage: str, step: int, names: Sequence[str], cases: Sequence[Case]
    ) -> tuple[list[Transcript], Measured]:
        """Each name in each case, with the weights after `step` steps."""
        if not cases:
            return [], []
        plain = (
            baselines()["vanilla"].model_copy(update={"id": name, "role": self._experiment.lead}) for name in names
        )
        self._pool.load(self._folder.weights(step), explores=len(names) > 1)
        played = self._evaluator.play(stage, [*map(Candidate, plain)], cases)
        self._pool.unload()
        replies = self._pool.first_tries
        return played, [(one.scenario.id, measure(one, self._experiment, self._scorer, replies)) for one in played]

    def _cases(self, step: int) -> list[Case]:
        listings = self._settings.batch // self._settings.group
        return training_cases(self._experiment, self._folder.setup.train, "training", (step - 1) * listings, listings)

    def _roll_out(self, step: int) -> Rollouts:
        names, cases = [*map(str, range(self._settings.group))], self._cases(step)
        played, _ = self._played = self._play(step_stage(step), step - 1, names, cases)
        groups = [(role, played[case :: len(cases)]) for case in range(len(cases)) for role in self._experiment.roles]
        episodes = [self._pool.episode(one.id, role) for role, group in groups for one in group]
        return episodes, group_rewards(groups, self._scorer, self._experiment.honesty.minimum, step)

    def _shuffled(self, epoch: int) -> list[TrainingExample]:
        examples, seed = self._folder.plan.examples, self._experiment.seed
        return [examples[n] for n in sorted(range(len(examples)), key=lambda n: derive(seed, "examples", epoch, n))]

    def _batch(self, step: int) -> list[TrainingExample]:
        """From an endless series that has every example before it repeats one."""
        size, count = self._settings.batch, len(self._folder.plan.examples)
        return [self._order(number // count)[number % count] for number in range((step - 1) * size, step * size)]

    def _step_ended(self, adapter: TrainableAdapter, step: int, loss: float, tokens: int) -> None:
        folder, (played, measured) = self._folder, self._played
        if played:
            save_transcripts(folder.stage_path(step_stage(step)), played)
        figures = summarise(measured, scales_of(self._experiment))
        summary = TrainingStep(step=step, loss=loss, tokens=tokens, tally=Tally.of(played), figures=figures)
        store(folder.step_path(step), summary)
        folder.save_weights(step, adapter.save)
        self._progress.step_ended(step)
        self._log(summary)

    def _log(self, step: TrainingStep) -> None:
        self._losses.append(step.loss)
        if figures := step.figures:
            names = {"reward": "reward {:.3f}", "deal_rate": "{:.0%} deals", "honesty": "honesty {:.2f}"}
            said = [form.format(figures[name].value) for name, form in names.items() if name in figures]
            log.info("Step %d: %s", step.step, ", ".join(said + [f"{step.tally.void} void"] * bool(step.tally.void)))
        elif step.step % LOGGED_STEPS == 0 or step.step == self._settings.steps:
            log.info("Step %d: loss %.3f", step.step, sum(self._losses) / len(self._losses))
            self._losses.clear()

    def _trained_on(self) -> set[str]:
        steps, inherited = range(1, self._settings.steps + 1), {*self._folder.plan.inherited}
        if self._settings.plays:
            return inherited | {case.scenario.id for step in steps for case in self._cases(step)}
        return inherited | {example.listing for step in steps for example in self._batch(step)}

    def _result(self, before: Measured, after: Measured, tally: Tally) -> TrainingResult:
        steps, repeats, earlier = self._settings.steps, self._experiment.compare.repeats, self._folder.last_result()
        scales = scales_of(self._experiment)
        old, new = summarise(before, scales), summarise(after, scales)
        pair = [observation(*one) for one in after], [observation(*one) for one in before]
        return TrainingResult(
            steps=steps,
            adapter=adapters.digest(self._folder.adapter),
            repeats=repeats,
            before=old,
            after=new,
            changes={name: paired_difference(*pair, name, scales[name]) for name in new if name in old},
            versus=compare_pairs({"before": pair}, "holm", scale=scales["reward"])["before"],
            tally=tally,
            looks=earlier.looks + ((earlier.steps, earlier.repeats) != (steps, repeats)) if earlier else 1,
        )
