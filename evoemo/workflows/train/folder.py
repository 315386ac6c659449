"""A training run's folder: a run's, with steps and weights in place of generations and policies."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from evoemo.comparison.formats import Versus
from evoemo.documents import load, store
from evoemo.errors import InputError
from evoemo.models import Message, adapters
from evoemo.negotiation import HOLDOUT_STAGE, Transcript
from evoemo.settings import Settings, Stored
from evoemo.stats.intervals import Interval
from evoemo.storage.folder import TRAINING, RunFolder
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import check_count, read_transcripts

Figures = dict[str, Interval]  # by the names in `measures.py`
OPTIMIZER = "optimizer.safetensors"


class TrainingExample(Settings):
    """One side of one negotiation, as a chat that ends in a reply."""

    listing: str
    messages: tuple[Message, ...]


class TrainingPlan(Stored):
    """What a training run took from outside its folder when it started, beside its setup."""

    data: str = ""  # where the examples are from, in words
    examples: tuple[TrainingExample, ...] = ()
    inherited: tuple[str, ...] = ()  # the listings that the first adapter was trained on
    people: Figures = {}  # on the held-out listings


class TrainingStep(Stored):
    step: int  # from 1
    loss: float
    tokens: int  # that went through the network
    tally: Tally = Tally()
    figures: Figures = {}  # of its negotiations


class TrainingResult(Stored):
    steps: int
    adapter: str  # its content hash
    repeats: int
    before: Figures
    after: Figures
    changes: Figures  # after less before, paired by listing
    versus: Versus  # in reward
    tally: Tally
    looks: int


def step_stage(step: int) -> str:
    return f"step-{step:04d}"


class TrainingFolder(RunFolder):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        self.adapter = self.path / "adapter"

    @cached_property
    def plan(self) -> TrainingPlan:
        return load(self.path / TRAINING, TrainingPlan, "Restore it from a backup, or start a new run.")

    def weights(self, step: int) -> Path:
        """The adapter after this many steps. Only the first and the latest are kept."""
        return self.path / "checkpoints" / f"{step:04d}"

    def latest_step(self) -> int:
        return max((int(path.name) for path in self.path.glob("checkpoints/[0-9][0-9][0-9][0-9]")), default=0)

    def save_weights(self, step: int, write: Callable[[Path], object]) -> None:
        _write_folder(self.weights(step), write)
        for path in self.weights(step).parent.iterdir():
            if path not in (self.weights(0), self.weights(step)) and path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)

    def save_adapter(self, step: int, trained_on: set[str]) -> None:
        def write(draft: Path) -> None:
            for name in (adapters.CONFIG, adapters.WEIGHTS):
                shutil.copyfile(self.weights(step) / name, draft / name)
            store(draft / adapters.ORIGIN, adapters.AdapterOrigin(trained_on=(*sorted(trained_on),)))

        _write_folder(self.adapter, write)

    def step_path(self, step: int) -> Path:
        return self.path / "steps" / f"{step:04d}.json"

    def steps(self, count: int) -> list[TrainingStep]:
        way_out = "Restore it from a backup. The weights are unharmed."
        return [load(self.step_path(step), TrainingStep, way_out) for step in range(1, count + 1)]

    def last_result(self) -> TrainingResult | None:
        return load(self.result_file, TrainingResult, self.how_to_rebuild()) if self.result_file.exists() else None

    def training_result(self) -> TrainingResult | None:
        """None if there is none, or training has gone on since."""
        result = self.last_result()
        return result if result and result.steps >= self.latest_step() else None

    def holds_adapter(self, result: TrainingResult) -> bool:
        whole = all((self.adapter / name).exists() for name in (adapters.CONFIG, adapters.WEIGHTS, adapters.ORIGIN))
        return whole and adapters.digest(self.adapter) == result.adapter

    def held_out(self, result: TrainingResult) -> Iterator[Transcript]:
        if not (path := self.stage_path(HOLDOUT_STAGE)).exists():
            raise InputError(self.how_to_rebuild(f"{path} is missing. "))
        check_count([path], result.tally.negotiations, self.how_to_rebuild())
        return read_transcripts(path, self.setup.holdout, self.how_to_rebuild())

    def how_to_start_anew(self) -> str:
        return f"start a new run from local/{self.weights(self.latest_step())}"


def _write_folder(path: Path, write: Callable[[Path], object]) -> None:
    """It appears whole, or not at all."""
    draft = path.with_name(f".{path.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    write(draft)
    for name in draft.iterdir():
        with name.open("r+b") as file:
            os.fsync(file.fileno())
    shutil.rmtree(path, ignore_errors=True)
    draft.rename(path)
