"""The reader that fits a folder."""

import os
from pathlib import Path

from evoemo.domain.vocabulary import Vocabulary
from evoemo.evolution.reader import RunReader
from evoemo.storage.folder import holds_study, holds_sweep, holds_training
from evoemo.storage.formats import StatusFile
from evoemo.studies.redteam.reader import StudyReader
from evoemo.studies.sweep_reader import SweepReader
from evoemo.training.reader import AnyReader, TrainingReader

Readable = AnyReader | SweepReader


def open_reader(path: str | os.PathLike[str], ended: StatusFile | None = None) -> AnyReader:
    return (TrainingReader if holds_training(path) else StudyReader if holds_study(path) else RunReader)(path, ended)


def open_run_or_sweep(path: Path, comparison: int | None = None) -> Readable:
    """With the number of a `comparison`, that one leads."""
    if comparison is not None:
        return RunReader(path, chosen=comparison)
    return SweepReader(path) if holds_sweep(path) else open_reader(path)


def folder_of(result: Readable) -> Path:
    return result.path if isinstance(result, SweepReader) else result.folder.path


def vocabulary_of(result: Readable) -> Vocabulary:
    return result.vocabulary if isinstance(result, SweepReader) else result.experiment.vocabulary()
