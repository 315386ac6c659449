"""The steps with which every run starts, goes on and ends."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, ClassVar, Generic, TypeVar

from evoemo.documents import stored_bytes
from evoemo.errors import InputError, Stopped, log
from evoemo.evaluation.cost import check_prices
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.models import LOGISTICS, Entry
from evoemo.settings import Settings
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.formats import Setup, StatusFile
from evoemo.storage.reopening import reopen

_WITH_MODELS = ("buyer", "seller", "sellers", "negotiation", "honesty", "market", "search")
Folder = TypeVar("Folder", bound=RunFolder)


class Job(ABC, Generic[Folder]):
    """The work of one kind of run. It picks up wherever the folder's files end."""

    how_to_extend: ClassVar[str]

    def __init__(self, folder: Folder, experiment: Experiment, progress: Progress) -> None:
        self.folder, self.experiment, self.progress = folder, experiment, progress

    @abstractmethod
    def refuse_changes(self, keys: list[str]) -> None:
        """`keys` are those in which the experiment differs from the stored one."""

    @abstractmethod
    def is_finished(self) -> bool: ...

    @abstractmethod
    def adopt_edits(self) -> None:
        """To the user's own code, since the run last played."""

    @abstractmethod
    def opened(self, setup: Setup) -> AbstractContextManager[Callable[[], object]]:
        """Opens the models, writes nothing, and gives the work. So a missing key shows before there is a folder."""

    def extended(self, given: Sequence[str]) -> Experiment:
        """The experiment, with whatever else the changes to the `given` keys imply."""
        return self.experiment

    def tidy(self) -> None:
        """In place of the work, in a run that is finished."""
        return


def start(
    job: Job[Any], setup: Setup, paid: Sequence[Entry], files: Mapping[str, Settings] | None = None
) -> StatusFile:
    """`paid` has the calls that the setup took, and `files` any further files that the run starts with."""
    with job.opened(setup) as work, job.folder.create(job.experiment, setup, paid, files):
        log.info("The run is kept in %s.", job.folder.path)
        return track_status(job.folder, work)


def resume(kind: type[Job[Folder]], folder: Folder, overrides: Overrides, progress: Progress) -> StatusFile:
    with sole_writer(folder.path), ExitStack() as resources:
        job = kind(folder, apply_overrides(old := folder.experiment(), overrides), progress)
        job.refuse_changes(differences(old, job.experiment))
        job.experiment = reopen(folder, job.extended([*overrides]))
        check_prices(job.experiment)
        folder.check_journal()
        work: Callable[[], object] = job.tidy
        if job.is_finished():
            log.info("The run is finished. To extend it, %s.", job.how_to_extend)
        else:
            _refuse_other_weights(folder.setup, job.experiment)
            job.adopt_edits()
            work = resources.enter_context(job.opened(folder.setup))
            warn_if_begun_earlier(folder, job.experiment)
        return track_status(folder, lambda: (folder.save_experiment(job.experiment), work()))


def warn_if_begun_earlier(folder: RunFolder, experiment: Experiment) -> None:
    """Before unfinished work goes on."""
    if experiment.models() and folder.is_from_earlier_release():
        log.warning(
            "An earlier release began this run. What it finished is kept. What it left unfinished is played anew, and "
            "is paid for again wherever today's requests differ from that release's."
        )


def _refuse_other_weights(setup: Setup, experiment: Experiment) -> None:
    now = experiment.adapters()
    for place in (place for place, digest in setup.adapters.items() if now.get(place) != digest):
        raise InputError(
            f"{experiment.models()[place].model} no longer holds the weights that this run began with. Put them back, "
            "or start a new run."
        )


def is_logistics(key: str) -> bool:
    """Whether it is a limit, or says how a model or a bot is reached."""
    parts = key.split(".")
    if "http" in parts[1:3]:  # the method differs too whenever a side becomes an endpoint, or stops being one
        return parts[parts.index("http") + 1 :] not in ([], ["method"])
    return parts[0] in ("limits", "compare") or (parts[0] in _WITH_MODELS and not LOGISTICS.isdisjoint(parts[1:3]))


def run_until_stopped(work: Callable[[], object]) -> StatusFile:
    try:
        work()
    except Stopped as reason:
        return StatusFile(status="stopped", reason=str(reason), error=reason)
    except OSError as error:
        return StatusFile(status="stopped", reason=f"A file can't be written ({error}). Free some space.")
    return StatusFile(status="finished")


def track_status(folder: RunFolder, work: Callable[[], object]) -> StatusFile:
    """Do `work`, and record how it ended. A run that is killed or interrupted stays "running", with no lock."""

    def running() -> None:
        folder.save_status("running")
        try:
            work()
        except InputError as refusal:
            folder.save_status("stopped", str(refusal))
            raise

    file = folder.path / "status.json"
    before, ended = file.read_bytes() if file.exists() else b"", run_until_stopped(running)
    with suppress(OSError):
        if stored_bytes(ended) != before:
            folder.remove_derived()
        folder.save_status(ended.status, ended.reason)
    return ended
