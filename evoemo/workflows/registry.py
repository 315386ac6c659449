"""Every workflow, and the one that a folder belongs to."""

import os
from pathlib import Path

from evoemo.storage.folder import no_run_in
from evoemo.storage.formats import StatusFile
from evoemo.storage.home import HOME, latest_of
from evoemo.workflows.assist.workflow import Assistance
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.harden.workflow import Hardening
from evoemo.workflows.learn.workflow import LearnedLogs
from evoemo.workflows.live.workflow import LiveWorkflow
from evoemo.workflows.redteam.workflow import Study
from evoemo.workflows.sweep.workflow import CellRun, Sweep
from evoemo.workflows.train.workflow import TrainingRun
from evoemo.workflows.workflow import Workflow

# A folder belongs to the first that holds it.
WORKFLOWS: list[type[Workflow]] = [
    Sweep,
    TrainingRun,
    Hardening,
    Study,
    CellRun,
    Evolution,
    LiveWorkflow,
    LearnedLogs,
    Assistance,
]


def open_workflow(path: str | os.PathLike[str], ended: StatusFile | None = None) -> Workflow:
    for kind in WORKFLOWS:
        if kind.holds(Path(path)):
            return kind(Path(path), ended)
    raise no_run_in(Path(path))


def latest_result() -> Path:
    """A person's sessions have a folder for a marker, and are no run."""
    return latest_of(file for kind in WORKFLOWS for file in HOME.glob(f"*/{kind.marker}") if file.is_file())
