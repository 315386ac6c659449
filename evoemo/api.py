"""The functions of the Python interface."""

import os
from collections.abc import Mapping
from typing import Any

from evoemo.runs import comparing, starting
from evoemo.runs.folder import Folder
from evoemo.runs.loading import load_experiment
from evoemo.runs.meter import Meter
from evoemo.runs.run import Run


def evolve(
    experiment: str | os.PathLike[str] | Mapping[str, Any] = "default",
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Run an experiment: a file, the name of a ready one, or a mapping. `overrides` takes dotted keys."""
    loaded = load_experiment(experiment, overrides)
    folder = starting.new_folder(loaded.name, out)
    return Run(folder.path, starting.start(loaded, folder, Meter()))


def resume(run: Run | str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> Run:
    """Go on with a run that was interrupted or stopped, or extend a finished one."""
    folder = _folder(run)
    return Run(folder.path, starting.resume(folder, overrides or {}, Meter()))


def load_run(path: str | os.PathLike[str]) -> Run:
    return Run(path)


def compare(run: Run | str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Play the run's policy and the baselines on held-out scenarios. Returns what `compare --json` prints."""
    return comparing.compare_run(_folder(run), overrides or {}, Meter()).summary()


def _folder(run: Run | str | os.PathLike[str]) -> Folder:
    return Folder.existing(run.path if isinstance(run, Run) else run)
