"""The Python interface."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoemo.comparison.compare import compare_run
from evoemo.errors import InputError
from evoemo.evaluation.progress import GenerationCallback, Progress
from evoemo.evolution.start import resume_run, start_run
from evoemo.experiment.loading import load_experiment
from evoemo.negotiation import Transcript
from evoemo.negotiation.transcript import as_released
from evoemo.policy import Policy
from evoemo.reports.readers import open_reader
from evoemo.storage.folder import RunFolder, holds_study, holds_training
from evoemo.storage.formats import Status, StatusFile
from evoemo.storage.home import new_folder
from evoemo.studies.redteam.start import resume_study
from evoemo.studies.trust import named_in, trust_all
from evoemo.training.folder import TrainingFolder
from evoemo.training.progress import TrainingProgress
from evoemo.training.start import resume_training, start_training


class Run:
    """A run, as its folder held it when this object was made."""

    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        self._reader = open_reader(path, ended)

    @property
    def path(self) -> Path:
        return self._reader.folder.path

    @property
    def status(self) -> Status:
        return self._reader.status.status

    @property
    def best(self) -> Policy | None:
        """None until a generation has ended, and for a run that trains weights."""
        return self._reader.best

    def summary(self) -> dict[str, Any]:
        """What `evoemo show --json` prints."""
        return self._reader.summary()

    def transcripts(self) -> list[Transcript]:
        """Those of the search, the race and the held-out check, in a fixed order."""
        return [*map(as_released, self._reader.transcripts())]

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.status}>"


def evolve(
    experiment: str | os.PathLike[str] | Mapping[str, Any] = "default",
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    on_generation: GenerationCallback | None = None,
) -> Run:
    """Run an experiment: a file, the name of a ready one, or a mapping. `overrides` takes dotted keys.

    `on_generation` is called with a dictionary of each generation's figures, once that generation is stored.
    """
    loaded = load_experiment(experiment, overrides)
    folder = new_folder(loaded.name, out)
    return Run(folder.path, start_run(loaded, folder, _progress(on_generation)))


def train(
    experiment: str | os.PathLike[str] | Mapping[str, Any] = "train",
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Train a local model's weights. The run's `summary()["model"]` names the result."""
    loaded = load_experiment(experiment, overrides)
    folder = TrainingFolder(new_folder(loaded.name, out).path)
    return Run(folder.path, start_training(loaded, folder, TrainingProgress()))


def resume(
    run: Run | str | os.PathLike[str],
    overrides: Mapping[str, Any] | None = None,
    *,
    on_generation: GenerationCallback | None = None,
) -> Run:
    """Go on with a run that was interrupted or stopped, or extend a finished one."""
    if holds_training(path := _path(run)):
        return Run(path, resume_training(TrainingFolder(path), overrides or {}, TrainingProgress()))
    folder = RunFolder.existing(path)
    go_on = resume_study if holds_study(path) else resume_run
    return Run(folder.path, go_on(folder, overrides or {}, _progress(on_generation)))


def load_run(path: str | os.PathLike[str]) -> Run:
    return Run(path)


def compare(run: Run | str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Play the run's policy and the baselines on held-out scenarios. Returns what `compare --json` prints."""
    return compare_run(RunFolder.existing(_path(run)), overrides or {}, Progress()).summary()


def trust(run: Run | str | os.PathLike[str]) -> None:
    """Allow the code, variables and addresses that a run or a sweep names, as `evoemo trust --yes` does."""
    trust_all(named_in(Path(_path(run))))


def _progress(on_generation: GenerationCallback | None) -> Progress:
    if not (on_generation is None or callable(on_generation)):
        raise InputError("on_generation should be a function that takes one generation's figures.")
    return Progress(on_generation=on_generation)


def _path(run: Run | str | os.PathLike[str]) -> str | os.PathLike[str]:
    return run.path if isinstance(run, Run) else run
