"""The `evoemo` command as a real process that starts at once: it is forked from one that has done the imports."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def _main(arguments, streams, environment, most_bytes):
    os.environ.clear()
    os.environ.update(environment)
    for number, mode in enumerate((os.O_RDONLY, os.O_WRONLY, os.O_WRONLY)):
        os.dup2(os.open(streams / str(number), mode), number)
    sys.stdin, sys.argv = os.fdopen(0), ["evoemo", *arguments]
    if most_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    from evoemo.cli.main import main

    main()


class Launched:
    def __init__(self, *arguments, input="", most_bytes=None):
        self._arguments, self._streams = [*map(str, arguments)], tempfile.TemporaryDirectory()
        streams = Path(self._streams.name)
        for number, text in enumerate((input, "", "")):
            (streams / str(number)).write_text(text)
        self._process = _FORKS.Process(target=_main, args=(self._arguments, streams, {**os.environ}, most_bytes))
        self._process.start()

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def wait(self, timeout=300):
        self._process.join(timeout)
        status = self.poll()
        self._process.kill()
        assert status is not None, "it never ended"
        with self._streams as streams:
            return subprocess.CompletedProcess(self._arguments, status, *(Path(streams, n).read_text() for n in "12"))


def command(*arguments, **options):
    return Launched(*arguments, **options).wait()
