"""Where runs are kept when the user names no folder."""

import os
import time
from itertools import count
from pathlib import Path

from evoemo.errors import InputError
from evoemo.storage.folder import SWEEP, RunFolder, holds_training

HOME = Path("populations")


def latest_run(*, trainings: bool = False, sweeps: bool = False) -> Path:
    files = [file for file in HOME.glob("*/experiment.json") if trainings or not holds_training(file.parent)]
    if not (files := [*files, *(HOME.glob(f"*/{SWEEP}") if sweeps else ())]):
        raise InputError(f"There is no run in {HOME}/. Name a run's folder, or start one with `evoemo evolve`.")
    return max(files, key=lambda file: file.stat().st_mtime_ns).parent


def new_folder(name: str, out: str | os.PathLike[str] | None) -> RunFolder:
    if out is None:
        stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        out = next(HOME / name for name in names if not (HOME / name).exists())
    folder = RunFolder(out)
    folder.check_unused()
    return folder
