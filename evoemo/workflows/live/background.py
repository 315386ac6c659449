"""When a study is reviewed, and the process that does it.

A thread would not do: it would take the interpreter from the turns, and the search sets the global random state.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path

# From so many reports on, there is a review after this many more.
STEPS = ((4000, 200), (2000, 100), (1000, 50), (0, 25))


def last_review(reports: int) -> int:
    """The number of reports at which the latest was due."""
    return reports - reports % next(step for start, step in STEPS if reports >= start)


class ReviewProcess:
    """All of a process's studies share one."""

    def __init__(self) -> None:
        self._lock, self._owner = threading.Lock(), os.getpid()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self._stop)

    def ask(self, folder: Path) -> Future[str]:
        """The result says what went wrong, if anything did. A program that ends waits for it."""
        answer = Future[str]()

        def wait() -> None:
            with self._lock:
                answer.set_result(self._review(folder))

        threading.Thread(target=wait, daemon=False).start()  # a pool takes no work once the main thread has ended
        return answer

    def _review(self, folder: Path) -> str:
        try:
            process = self._process = self._process if self._process and self._process.poll() is None else _start()
            assert process.stdin and process.stdout
            print(json.dumps(str(folder)), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            return str(json.loads(answer)) if answer else f"Its process ended, with the status {process.wait()}."
        except (OSError, ValueError) as error:
            return f"Its process could not be reached ({error})."

    def _stop(self) -> None:
        if self._process and os.getpid() == self._owner:
            with suppress(OSError):
                self._process.communicate("\n")


def _start() -> subprocess.Popen[str]:
    """It has its own session, so that Ctrl-C is ours to handle. It ends with its input, even if we are killed."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "evoemo.workflows.live.review_process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])},
        start_new_session=True,
    )


@cache
def reviewer_of(process: int) -> ReviewProcess:
    """By the process's id, since a fork has neither the thread nor the child."""
    return ReviewProcess()
