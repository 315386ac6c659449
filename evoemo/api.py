"""The Python interface."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.evaluation.progress import GenerationCallback, Progress
from evoemo.experiment.loading import load_experiment
from evoemo.negotiation import Transcript
from evoemo.policy import Policy
from evoemo.storage.formats import Status, StatusFile
from evoemo.storage.home import new_folder
from evoemo.workflows.evolve.compare import compare_run
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.start import start_run
from evoemo.workflows.registry import open_workflow
from evoemo.workflows.sweep.workflow import Sweep
from evoemo.workflows.train.progress import TrainingProgress
from evoemo.workflows.train.start import start_training


class Run:
    """A run, as its folder held it when this object was made."""

    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        self._reader = open_workflow(path, ended).run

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
        return [*self._reader.transcripts()]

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
    return Run(
        path := new_folder(loaded.name, out), start_run(loaded, path, Progress(on_generation=_checked(on_generation)))
    )


def train(
    experiment: str | os.PathLike[str] | Mapping[str, Any] = "train",
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Train a local model's weights. The run's `summary()["model"]` names the result."""
    loaded = load_experiment(experiment, overrides)
    return Run(path := new_folder(loaded.name, out), start_training(loaded, path, TrainingProgress()))


def resume(
    run: Run | str | os.PathLike[str],
    overrides: Mapping[str, Any] | None = None,
    *,
    on_generation: GenerationCallback | None = None,
) -> Run:
    """Go on with a run that was interrupted or stopped, or extend a finished one."""
    stored = open_workflow(_path(run))
    if Sweep.holds(stored.path):
        raise InputError(f"{stored.path} is a sweep. Go on with `evoemo resume`, or name one of its runs.")
    progress = stored.progress_type(on_generation=_checked(on_generation))
    return Run(stored.path, stored.resume(overrides or {}, progress))


def load_run(path: str | os.PathLike[str]) -> Run:
    return Run(path)


def compare(
    run: Run | str | os.PathLike[str], overrides: Mapping[str, Any] | None = None, *, explain: bool = False
) -> dict[str, Any]:
    """Play the run's policy and the baselines on held-out scenarios. Returns what `compare --json` prints."""
    return compare_run(SearchFolder.existing(_path(run)), overrides or {}, Progress(), explain=explain).summary()


def trust(run: Run | str | os.PathLike[str]) -> None:
    """Allow the code, variables and addresses that a run or a sweep names, as `evoemo trust --yes` does."""
    open_workflow(_path(run)).trust()


def _checked(on_generation: GenerationCallback | None) -> GenerationCallback | None:
    if not (on_generation is None or callable(on_generation)):
        raise InputError("on_generation should be a function that takes one generation's figures.")
    return on_generation


def _path(run: Run | str | os.PathLike[str]) -> str | os.PathLike[str]:
    return run.path if isinstance(run, Run) else run
