"""The `evoemo` command as a real process that starts at once: it is forked from one that has done the imports."""

import multiprocessing
import os
import random
import re
import resource
import runpy
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import cache
from multiprocessing.managers import BaseManager
from pathlib import Path

EVOEMO = Path(__file__).parents[1] / "evoemo" / "__main__.py"
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def _main(program, arguments, folder, streams, environment, most_bytes, seed):
    multiprocessing.set_start_method("fork", force=True)  # as in a new process
    random.seed(seed)
    secrets.randbits = random.Random(seed).getrandbits
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, mode in enumerate((os.O_RDONLY, os.O_WRONLY, os.O_WRONLY)):
        os.dup2(os.open(streams / str(number), mode), number)
    sys.stdin, sys.argv = os.fdopen(0), ["evoemo", *arguments]
    if most_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    runpy.run_path(program, run_name="__main__")


class _Launcher:
    """Lives in pytest's first process, so that all of its workers share one round of imports."""

    def __init__(self):
        self._processes, self._lock = {}, threading.Lock()

    def start(self, *arguments):
        with self._lock:
            process = _FORKS.Process(target=_main, args=arguments)
            process.start()
            self._processes[process.pid] = process
        return process.pid

    def status(self, pid):
        with self._lock:
            return self._processes[pid].exitcode


BaseManager.register("launcher", cache(_Launcher))


def serve():
    server = BaseManager(authkey=b"tests").get_server()
    os.environ["EVOEMO_TEST_LAUNCHER"] = server.address
    threading.Thread(target=server.serve_forever, daemon=True).start()


@cache
def _launcher():
    manager = BaseManager(os.environ["EVOEMO_TEST_LAUNCHER"], authkey=b"tests")
    manager.connect()
    return manager.launcher()


class Launched:
    def __init__(self, *arguments, input="", most_bytes=None, program=EVOEMO):
        self._arguments, self._streams = [*map(str, arguments)], tempfile.TemporaryDirectory()
        streams = Path(self._streams.name)
        for number, text in enumerate((input, "", "")):
            (streams / str(number)).write_text(text)
        seed = secrets.randbits(64)  # from the test's seeded draws, so that a restarted command draws anew
        self._pid = _launcher().start(
            str(program), self._arguments, Path.cwd(), streams, {**os.environ}, most_bytes, seed
        )

    def poll(self):
        return _launcher().status(self._pid)

    def printed(self):
        return Path(self._streams.name, "1").read_text()

    def send_signal(self, number):
        os.kill(self._pid, number)

    def wait(self, timeout=300):
        deadline = time.monotonic() + timeout
        while (status := self.poll()) is None and time.monotonic() < deadline:
            time.sleep(0.02)
        if status is None:
            self.send_signal(signal.SIGKILL)
        assert status is not None, "it never ended"
        with self._streams as streams:
            return subprocess.CompletedProcess(self._arguments, status, *(Path(streams, n).read_text() for n in "12"))


def command(*arguments, **options):
    return Launched(*arguments, **options).wait()


@contextmanager
def serving(*arguments, port=0, name="serve"):
    """A real `evoemo serve` or `evoemo live`, and its address. It is killed at the end, with no chance to tidy up."""
    process = Launched(name, *arguments, "--port", port)
    while not (address := re.search(r"(?:Open|Serving on) (\S+)\n", process.printed())):
        assert process.poll() is None, process.wait().stderr
        time.sleep(0.02)
    try:
        yield address[1]
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()


def python(source):
    """Runs a program that uses the package, for code that this process must not import. It draws no plots."""
    Path("program.py").write_text(f"import evoemo\n{source}")
    done = command(program=Path("program.py").resolve())
    assert done.returncode == 0, done.stderr
