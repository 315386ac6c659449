"""The command that trains a model's weights, and how such a run is shown."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from evoemo.cli import display
from evoemo.cli.arguments import Json, Out, SetOptions, overrides
from evoemo.cli.terminal import emit_json, err, exit_if_stopped, say, show_progress
from evoemo.errors import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.storage.folder import holds_training
from evoemo.storage.formats import StatusFile
from evoemo.storage.home import new_folder
from evoemo.training.folder import TrainingFolder
from evoemo.training.progress import TrainingProgress
from evoemo.training.reader import TrainingReader
from evoemo.training.start import resume_training, start_training


def train(
    experiment: Annotated[str, Argument(help="An experiment file, a ready one, or a training run's folder.")] = "train",
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    if holds_training(experiment):
        if out:
            raise InputError(f"{experiment} is a run under way, so --out doesn't apply. Leave it out.")
        return resume(Path(experiment), overrides(changes), json)
    loaded = load_experiment(experiment, overrides(changes))
    folder = TrainingFolder(new_folder(loaded.name, out).path)
    with show_progress(progress := TrainingProgress()):
        ended = start_training(loaded, folder, progress)
    return _conclude(folder.path, ended, json)


def resume(path: Path, changes: dict[str, Any], json: bool) -> None:
    with show_progress(progress := TrainingProgress()):
        ended = resume_training(TrainingFolder(path), changes, progress)
    _conclude(path, ended, json)


def _conclude(path: Path, ended: StatusFile, json: bool) -> None:
    run = TrainingReader(path, ended)
    if json:
        emit_json(run.summary())
    exit_if_stopped(ended, "resume", path)
    if not json:
        display.show_training(run)
    from evoemo.reports.html_report import write_report
    from evoemo.reports.plots import write_plots

    write_plots([run])
    say(f"\nThe report is {write_report(run)}.", console=err)
    say(f"To use the model: --set {shlex.quote(f'{run.experiment.lead}.model={run.model}')}", console=err)
