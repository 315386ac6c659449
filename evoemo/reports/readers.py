"""The reader that fits a folder."""

import os

from evoemo.evolution.reader import RunReader
from evoemo.storage.folder import holds_study, holds_training
from evoemo.storage.formats import StatusFile
from evoemo.studies.redteam.reader import StudyReader
from evoemo.training.reader import AnyReader, TrainingReader


def open_reader(path: str | os.PathLike[str], ended: StatusFile | None = None) -> AnyReader:
    return (TrainingReader if holds_training(path) else StudyReader if holds_study(path) else RunReader)(path, ended)
