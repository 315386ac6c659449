"""How a piece of work ended."""

from collections.abc import Callable
from contextlib import suppress

from evoemo.documents import stored_bytes
from evoemo.errors import InputError, Stopped
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import StatusFile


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
