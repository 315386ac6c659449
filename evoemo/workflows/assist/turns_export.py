"""Keeping a folder's `turns.csv` up to date, once it has one. Removing it would take it from under a researcher."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from evoemo.documents import write_whole
from evoemo.errors import log
from evoemo.workflows.assist.session import Session
from evoemo.workflows.assist.summary import turns_csv

TURNS_FILE = "turns.csv"
DELAY_SECONDS = 1  # so that no move waits for it, and many share one writing


def write_turns(folder: Path, sessions: Iterable[Session]) -> Path:
    write_whole(path := folder / TURNS_FILE, turns_csv(sessions))
    return path


class TurnsExport:
    def __init__(self, folder: Path, sessions: Callable[[], Iterable[Session]]) -> None:
        self._folder, self._sessions = folder, sessions
        self._timer: threading.Timer | None = None
        self._lock, self._writing = threading.Lock(), threading.Lock()

    def renew_soon(self) -> None:
        with self._lock:
            if not self._timer and (self._folder / TURNS_FILE).exists():
                self._timer = threading.Timer(DELAY_SECONDS, self.close)
                self._timer.start()

    def close(self) -> None:
        """Writes now what was waiting."""
        with self._writing:
            with self._lock:
                timer, self._timer = self._timer, None
            if timer:
                timer.cancel()
                try:
                    write_turns(self._folder, self._sessions())
                except OSError as error:
                    log.warning("%s is out of date, and can't be written (%s).", self._folder / TURNS_FILE, error)
