"""What the folder of every run has: its experiment, its setup, its status, its journal and its transcripts."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from evoemo.documents import load, store
from evoemo.errors import InputError, log
from evoemo.experiment.references import references_in
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES
from evoemo.market import BaseScenario
from evoemo.models import Entry, JournalFile, Spend, spend_in
from evoemo.negotiation import AnyTranscript
from evoemo.settings import Settings
from evoemo.storage.derived import remove_derived
from evoemo.storage.formats import ExperimentFile, Setup, Status, StatusFile
from evoemo.storage.spend import JOURNAL, journal_loss, refuse_loss
from evoemo.storage.transcripts import read_transcripts
from evoemo.storage.trust import store_as_own

LOCK = ".lock"
TRAINING = "training.json"
STUDY = "study.json"
HARDENING = "harden.json"
SWEEP = "sweep.json"
_FIRST_FILES = (TRAINING, STUDY, HARDENING, "against", "setup.json", "experiment.json")
SAME_REQUESTS_FROM = 6  # the format from which a run makes the very requests that its journal holds
RESTORE = "Restore it from a backup. The run's other files are unharmed."


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """The operating system drops this lock with its process, so a kill leaves none behind."""
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=0.5)  # a reader holds it for an instant, to see whether the run is alive
    except Timeout:
        raise InputError(f"Another process is working on {path}. Wait for it to end, or stop it.") from None
    try:
        yield
    finally:
        lock.release()


def no_run_in(path: Path) -> InputError:
    if (path / SWEEP).exists():
        return InputError(f"{path} is a sweep. Name one of its runs, such as {path / 'cell-01-seed-0'}.")
    cause = "is not a run: it has no experiment.json" if path.exists() else "does not exist"
    return InputError(f"{path} {cause}. Name a folder that `evoemo evolve` wrote.")


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.experiment_file = self.path / "experiment.json"
        self.journal = self.path / JOURNAL
        self.result_file = self.path / "result.json"

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        if (folder := cls(path)).holds_run:
            return folder
        raise no_run_in(folder.path)

    @property
    def holds_run(self) -> bool:
        return self.experiment_file.is_file()

    def check_unused(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Choose another --out.")
        names = {file.name for file in self.path.iterdir()} if self.path.is_dir() else set()
        if "experiment.json" in names:
            raise InputError(
                f"{self.path} already holds a run. Go on with `evoemo resume {self.path}`, or choose another --out."
            )
        # A start that was killed before it was complete has paid for nothing.
        if {name.removeprefix(".").removesuffix(".partial") for name in names - {LOCK}} - set(
            _FIRST_FILES * (LOCK in names)
        ):
            raise InputError(f"{self.path} is not empty. Choose another --out.")

    @contextmanager
    def create(
        self, experiment: Experiment, setup: Setup, paid: Sequence[Entry], more: Mapping[str, Settings] | None = None
    ) -> Iterator[None]:
        """Make the run, and be its sole writer. `more` has further files that it starts with, by name."""
        self.path.mkdir(parents=True, exist_ok=True)
        with sole_writer(self.path):
            self.check_unused()
            for name in (TRAINING, STUDY, HARDENING):
                (self.path / name).unlink(missing_ok=True)
            for name, content in {**(more or {}), "setup.json": setup}.items():
                if isinstance(content, ExperimentFile):
                    store_as_own(self.path / name, content, references_in(content.experiment))
                else:
                    store(self.path / name, content)
            self.save_experiment(experiment)
            self.add_to_journal(paid)
            yield

    @cached_property
    def setup(self) -> Setup:
        return load(self.path / "setup.json", Setup[self.scenario_type], RESTORE)  # type: ignore[name-defined]

    @cached_property
    def scenario_type(self) -> type[BaseScenario]:
        return GAMES[self.experiment().game].scenario_type

    def is_from_earlier_release(self, file: str = "experiment.json") -> bool:
        """Then its journal may hold other requests than today's. A resume writes the default `file` anew."""
        return bool(json.loads((self.path / file).read_bytes())["format"] < SAME_REQUESTS_FROM)

    def experiment(self) -> Experiment:
        return load(self.experiment_file, ExperimentFile, RESTORE).experiment

    def save_experiment(self, experiment: Experiment) -> None:
        """What it names for the first time comes from this user."""
        known = references_in(self.experiment()) if self.holds_run else {}
        added = references_in(experiment).keys() - known.keys()
        store_as_own(self.experiment_file, ExperimentFile(experiment=experiment), added)

    def remove_derived(self) -> None:
        """With those of the sweep that it is part of."""
        remove_derived(self.path)
        if ((sweep := self.path.resolve().parent) / SWEEP).exists():
            remove_derived(sweep)

    def save_setup(self, setup: Setup) -> None:
        store(self.path / "setup.json", setup)
        self.setup = setup

    def status(self) -> StatusFile:
        path = self.path / "status.json"
        status = load(path, StatusFile, "Delete it, and resume.") if path.exists() else StatusFile(status="running")
        if status.status == "running":
            try:
                with FileLock(self.path / LOCK, timeout=0):
                    pass
            except Timeout:
                return status
            except OSError:  # on a read-only disk, nothing can be running
                pass
            return StatusFile(status="interrupted")
        return status

    def save_status(self, status: Status, reason: str = "") -> None:
        store(self.path / "status.json", StatusFile(status=status, reason=reason))

    def spend(self) -> Spend:
        spend = spend_in(self.journal)
        if loss := self.journal_loss():
            log.warning("%s. The whole spend is unknown.", loss)
        return replace(spend, incomplete=bool(loss))

    def journal_loss(self) -> str:
        return journal_loss(self.path, has_paid=self._has_paid)

    def _has_paid(self) -> bool:
        """Asked only when nothing else tells, since looking up a price imports litellm."""
        began = (self.path / "status.json").exists() and not self.journal.exists()
        played = any(file != self.journal for file in self.path.rglob("*.jsonl"))
        return (began or played) and self.holds_run and self.experiment().costs_money

    def check_journal(self) -> None:
        """Before anything that may spend."""
        refuse_loss(self.journal_loss(), self.how_to_start_anew())

    def how_to_start_anew(self) -> str:
        return "start a new run"

    def how_to_rebuild(self, first: str = "Delete it. ") -> str:
        free = "" if self.is_from_earlier_release() else " at no new cost"
        return f"{first}`evoemo resume {self.path}` rebuilds it from the journal{free}."

    def add_to_journal(self, entries: Sequence[Entry]) -> None:
        """Journal calls that were made outside an evaluator."""
        if entries:
            with closing(JournalFile(self.journal)) as file:
                for entry in entries:
                    file.write(entry)

    def stage_path(self, stage: str) -> Path:
        return self.path / "transcripts" / f"{stage}.jsonl"

    def stage(self, stage: str) -> Iterator[AnyTranscript]:
        return read_transcripts(self.stage_path(stage), self.setup.train, self.how_to_rebuild())
