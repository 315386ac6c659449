"""Starting a training run, and going on with one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from evoemo.errors import InputError, log
from evoemo.evaluation.cost import check_prices, open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evolution.edits import adopt_edits
from evoemo.evolution.start import is_logistics, refuse_other_weights
from evoemo.experiment.loading import NamedExperiment, apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.models import Entry
from evoemo.negotiation import HOLDOUT_STAGE
from evoemo.seeds import derive
from evoemo.storage.folder import TRAINING, sole_writer
from evoemo.storage.formats import Setup, StatusFile
from evoemo.storage.reopening import reopen
from evoemo.storage.spend import refuse_loss
from evoemo.storage.status import track_status
from evoemo.training.estimate import describe_estimate
from evoemo.training.folder import TrainingFolder
from evoemo.training.pool import TrainingPool
from evoemo.training.preparation import prepare_training
from evoemo.training.progress import TrainingProgress
from evoemo.training.reader import step_means
from evoemo.training.sides import learner, settings_of, training_conflicts

if TYPE_CHECKING:
    from evoemo.training.weights import TrainableAdapter

_MAY_CHANGE = ("train.steps", "train.learning_rate", "train.micro_batch")


def start_training(loaded: NamedExperiment, folder: TrainingFolder, progress: TrainingProgress) -> StatusFile:
    paid: list[Entry] = []
    experiment, setup, plan = prepare_training(loaded, open_embedder(loaded.experiment, (), paid))
    experiment = fix_precision(experiment)
    log.info("%s", describe_estimate(experiment, setup, plan))
    with _evaluating(experiment, setup, progress) as (evaluator, pool):
        adapter = _open_adapter(experiment, learner(experiment).model.removeprefix("local/"))
        with folder.create(experiment, setup, paid, {TRAINING: plan}):
            log.info("The run is kept in %s.", folder.path)
            return _train(folder, experiment, evaluator, pool, progress, adapter)


def resume_training(folder: TrainingFolder, overrides: Overrides, progress: TrainingProgress) -> StatusFile:
    with sole_writer(folder.path):
        old, done = folder.experiment(), folder.latest_step()
        experiment = apply_overrides(old, overrides)
        _refuse_changes(folder, old, experiment, done)
        experiment = reopen(folder, experiment)
        check_prices(experiment)
        refuse_loss(folder.journal_loss(), f"start a new run from local/{folder.weights(done)}")
        if _is_finished(folder, experiment):
            log.info("The run is finished. To extend it, raise train.steps.")
            return track_status(folder, lambda: folder.save_experiment(experiment))
        refuse_other_weights(folder.setup, experiment)
        adopt_edits(folder, experiment, step_means(folder, experiment))
        began = folder.weights(0).exists()
        if not began and (done or folder.result_file.exists()):
            raise InputError(f"{folder.weights(0)} is missing. Restore it, or start a new run from the adapter.")
        with _evaluating(experiment, folder.setup, progress) as (evaluator, pool):
            adapter = None
            if done < settings_of(experiment).steps:
                first = learner(experiment).model.removeprefix("local/")
                adapter = _open_adapter(experiment, str(folder.weights(done)) if began else first)
                if done:
                    adapter.load_optimizer(folder.weights(done))
            folder.save_experiment(experiment)
            return _train(folder, experiment, evaluator, pool, progress, adapter)


def _refuse_changes(folder: TrainingFolder, old: Experiment, experiment: Experiment, done: int) -> None:
    for key in differences(old, experiment):
        # For a local model, `structured` changes what it says.
        if key.removesuffix(".structured") in old.roles or not (is_logistics(key) or key in _MAY_CHANGE):
            raise InputError(
                f"A resume can't change {key}. Start a new run from these weights, with "
                f"--set {old.lead}.model=local/{folder.adapter if folder.adapter.exists() else folder.weights(done)}."
            )
    if settings_of(experiment).steps < done:
        raise InputError(f"{folder.path} has trained {done} steps already, so train.steps can't be less.")
    if conflict := next(training_conflicts(experiment), None):
        raise InputError(f"--set: {conflict}")


def _is_finished(folder: TrainingFolder, experiment: Experiment) -> bool:
    if not (result := folder.training_result()) or not folder.stage_path(HOLDOUT_STAGE).exists():
        return False
    wanted = settings_of(experiment).steps, experiment.compare.repeats
    return folder.holds_adapter(result) and (result.steps, result.repeats) == wanted


@contextmanager
def _evaluating(
    experiment: Experiment, setup: Setup, progress: TrainingProgress
) -> Iterator[tuple[Evaluator, TrainingPool]]:
    check_prices(experiment)
    try:
        import_module("evoemo.training.loop")
    except ModuleNotFoundError as error:
        raise InputError(f'Training needs {error.name}. In a clone of EvoEmo, run: pip install ".[train]".') from None
    pool = TrainingPool(experiment)
    with closing(Evaluator(experiment, setup.prompts, progress, pool, experiment.roles)) as evaluator:
        yield evaluator, pool


def _open_adapter(experiment: Experiment, name: str) -> "TrainableAdapter":
    from evoemo.training.weights import TrainableAdapter

    log.info("Loading %s to train it.", name)
    return TrainableAdapter(
        name, learner(experiment).engine_precision, settings_of(experiment).rank, derive(experiment.seed, "lora")
    )


def _train(
    folder: TrainingFolder,
    experiment: Experiment,
    evaluator: Evaluator,
    pool: TrainingPool,
    progress: TrainingProgress,
    adapter: "TrainableAdapter | None",
) -> StatusFile:
    from evoemo.training.loop import TrainingLoop

    def work() -> None:
        if adapter and not folder.weights(0).exists():
            folder.save_weights(0, adapter.save)
        TrainingLoop(folder, experiment, evaluator, pool, progress).run(adapter)

    return track_status(folder, work)
