"""Starting a training run, and going on with one."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from evoemo.errors import InputError, log
from evoemo.evaluation.cost import check_prices, open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.loading import NamedExperiment
from evoemo.experiment.precision import fix_precision
from evoemo.models import Entry
from evoemo.negotiation import HOLDOUT_STAGE
from evoemo.seeds import derive
from evoemo.storage.folder import TRAINING
from evoemo.storage.formats import Setup, StatusFile
from evoemo.workflows.edits import adopt_edits
from evoemo.workflows.lifecycle import Job, is_logistics, start
from evoemo.workflows.train.folder import TrainingFolder
from evoemo.workflows.train.pool import TrainingPool
from evoemo.workflows.train.preparation import describe_estimate, prepare_training
from evoemo.workflows.train.progress import TrainingProgress
from evoemo.workflows.train.reader import step_means
from evoemo.workflows.train.sides import learner, settings_of, training_conflicts

if TYPE_CHECKING:
    from evoemo.workflows.train.weights import TrainableAdapter

_MAY_CHANGE = ("train.steps", "train.learning_rate", "train.micro_batch")


def start_training(loaded: NamedExperiment, path: Path, progress: TrainingProgress) -> StatusFile:
    paid: list[Entry] = []
    experiment, setup, plan = prepare_training(loaded, open_embedder(loaded.experiment, (), paid))
    experiment = fix_precision(experiment, training=True)
    log.info("%s", describe_estimate(experiment, setup, plan))
    return start(TrainingJob(TrainingFolder(path), experiment, progress), setup, paid, {TRAINING: plan})


class TrainingJob(Job[TrainingFolder]):
    how_to_extend = "raise train.steps"
    progress: TrainingProgress

    def refuse_changes(self, keys: list[str]) -> None:
        folder, experiment, done = self.folder, self.experiment, self.folder.latest_step()
        for key in keys:
            # For a local model, `structured` changes what it says.
            if key.removesuffix(".structured") in experiment.roles or not (is_logistics(key) or key in _MAY_CHANGE):
                weights = folder.adapter if folder.adapter.exists() else folder.weights(done)
                raise InputError(
                    f"A resume can't change {key}. Start a new run from these weights, with "
                    f"--set {folder.experiment().lead}.model=local/{weights}."
                )
        if settings_of(experiment).steps < done:
            raise InputError(f"{folder.path} has trained {done} steps already, so train.steps can't be less.")
        if conflict := next(training_conflicts(experiment), None):
            raise InputError(f"--set: {conflict}")

    def is_finished(self) -> bool:
        if not (result := self.folder.training_result()) or not self.folder.stage_path(HOLDOUT_STAGE).exists():
            return False
        wanted = settings_of(self.experiment).steps, self.experiment.compare.repeats
        return self.folder.holds_adapter(result) and (result.steps, result.repeats) == wanted

    def adopt_edits(self) -> None:
        adopt_edits(self.folder, self.experiment, step_means(self.folder, self.experiment))

    @contextmanager
    def opened(self, setup: Setup) -> Iterator[Callable[[], object]]:
        folder, experiment = self.folder, self.experiment
        if not folder.weights(0).exists() and (folder.latest_step() or folder.result_file.exists()):
            raise InputError(f"{folder.weights(0)} is missing. Restore it, or start a new run from the adapter.")
        check_prices(experiment)
        try:
            from evoemo.workflows.train.loop import TrainingLoop
        except ModuleNotFoundError as error:
            way_out = 'In a clone of EvoEmo, run: pip install ".[train]".'
            raise InputError(f"Training needs {error.name}. {way_out}") from None

        def work() -> None:
            if adapter and not folder.weights(0).exists():
                folder.save_weights(0, adapter.save)
            TrainingLoop(folder, experiment, evaluator, pool, self.progress).run(adapter)

        pool = TrainingPool(experiment)
        with closing(Evaluator(experiment, setup.prompts, self.progress, pool, experiment.roles)) as evaluator:
            adapter = self._open_adapter()
            yield work

    def _open_adapter(self) -> "TrainableAdapter | None":
        """None if no step is left."""
        from evoemo.workflows.train.weights import TrainableAdapter

        settings, side, done = settings_of(self.experiment), learner(self.experiment), self.folder.latest_step()
        if done >= settings.steps:
            return None
        name = str(self.folder.weights(done)) if self.folder.weights(0).exists() else side.model.removeprefix("local/")
        log.info("Loading %s to train it.", name)
        adapter = TrainableAdapter(name, side.engine_precision, settings.rank, derive(self.experiment.seed, "lora"))
        if done:
            adapter.load_optimizer(self.folder.weights(done))
        return adapter
