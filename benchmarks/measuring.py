"""Running a command as a user would, and measuring it."""

import os
import subprocess
import time
from dataclasses import dataclass

from tests.support import EVOEMO


@dataclass
class Measured:
    seconds: float
    megabytes: float  # peak resident memory, on Linux
    cores: float  # kept busy, on average
    lines: list  # of standard error, each with the second at which it came

    @property
    def loading(self):
        """Seconds. A run names its folder once its models are open."""
        return next(second for second, line in self.lines if "is kept in" in line)


def measured(*arguments, source=None):
    """`source` is a folder with another version of the package."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [*EVOEMO, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=source
    )
    lines = [(time.perf_counter() - began, line) for line in process.stderr]
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, lines[-5:]
    seconds = time.perf_counter() - began
    return Measured(seconds, usage.ru_maxrss / 1024, (usage.ru_utime + usage.ru_stime) / seconds, lines)
