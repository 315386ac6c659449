"""Lines of input, read so that a wait for one can time out."""

import threading
from collections import deque
from queue import Empty, SimpleQueue
from typing import TextIO

PASTE_SECONDS = 0.05  # lines that follow each other faster than this were pasted together


class Quit(Exception):
    """The input has ended, or says /quit."""


class Keyboard:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._put_back: deque[str] = deque()
        self.is_live = stream.isatty()  # a script's lines are all typed ahead, and each is meant

    def listen(self) -> None:
        threading.Thread(target=self._collect, daemon=True).start()

    def _collect(self) -> None:
        for line in self._stream:
            self._lines.put(line.strip())
        self._lines.put(None)

    def read(self, timeout: float | None = None) -> str | None:
        """None if the time ran out."""
        if self._put_back:
            return self._put_back.popleft()
        lines: list[str] = []
        try:
            while not lines or self.is_live:
                if (line := self._lines.get(timeout=PASTE_SECONDS if lines else timeout)) is None or line == "/quit":
                    if not lines:
                        raise Quit
                    self._lines.put(None)
                    break
                lines.append(line)
        except Empty:
            pass
        return "\n".join(lines).strip() if lines else None

    def put_back(self, line: str) -> None:
        self._put_back.append(line)
