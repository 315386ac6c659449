"""Where runs are kept when the user names no folder."""

import os
import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from evoemo.errors import InputError
from evoemo.storage.folder import RunFolder

HOME = Path("populations")


def latest_of(files: Iterable[Path]) -> Path:
    """The folder of the one that was written last."""
    if not (newest := max(files, key=lambda file: file.stat().st_mtime_ns, default=None)):
        raise InputError(f"There is no run in {HOME}/. Name a run's folder, or start one with `evoemo evolve`.")
    return newest.parent


def new_folder(name: str, out: str | os.PathLike[str] | None) -> Path:
    if out is None:
        stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        out = next(HOME / name for name in names if not (HOME / name).exists())
    RunFolder(out).check_unused()
    return Path(out)
