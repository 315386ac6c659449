"""Rendering a template: our own here, and any other in a process that limits it."""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from evoemo.agents.prompts import jinja


class TemplateFailed(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class _Renderer:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._end)

    def ask(self, request: bytes) -> Any:
        with self._lock:
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            line = b""
            try:
                with suppress(BrokenPipeError):
                    process.stdin.write(request)
                    process.stdin.flush()
                    line = process.stdout.readline()
            finally:
                if not line:
                    self._end()
        if not line:
            raise TemplateFailed(f"it runs for longer than the limit of {jinja.MOST_SECONDS} s")
        if "error" in (answer := json.loads(line)):
            raise TemplateFailed(answer["error"], answer.get("line"))
        return answer["result"]

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    """It needs this very EvoEmo, and nothing from the working folder."""
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", jinja.__name__],
        env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C would end it, and pass for a template's fault
    )


_ask = lru_cache(256)(_Renderer().ask)


def render_limited(source: str, values: Mapping[str, Any]) -> str:
    return str(_ask(pickle.dumps((source, values))))


def variables_of(source: str) -> set[str]:
    return {*_ask(pickle.dumps((source, None)))}
