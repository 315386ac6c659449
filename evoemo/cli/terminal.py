"""The two output streams. Whatever is printed on them is text, never markup or a control code."""

import json
import logging
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from evoemo.errors import log
from evoemo.evaluation.progress import Progress
from evoemo.results.document import Block, Document, Section
from evoemo.results.renderers.terminal import TerminalRenderer
from evoemo.text import printable, spend

FIRST_LINE_SECONDS = 3
LINE_SECONDS = 15


def _console(stderr: bool) -> Console:
    # When piped, nothing is wrapped or cut to a width that nobody has.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


out, err = _console(False), _console(True)


def say(text: str = "", style: str = "", console: Console = out) -> None:
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def draw(*blocks: Block) -> None:
    print(TerminalRenderer(out).draw(blocks).lstrip("\n"), end="")


def show_document(document: Document, *sections: Section) -> None:
    """Its lead, any of its sections, and what to do next."""
    draw(*document.lead, *sections)
    print(TerminalRenderer(out).next_steps(document), end="")


def emit_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def emit_json_list(items: Iterable[Any]) -> None:
    """As `emit_json` prints a list, with one item in memory at a time."""
    opening = "["
    for item in items:
        print(opening, json.dumps([item], indent=2, allow_nan=False)[1:-2], sep="", end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


class _Messages(logging.Handler):
    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        """The cells of a sweep can give the same warning many times in a row."""
        warning, message = record.levelno >= logging.WARNING, record.getMessage()
        if not (warning and message == self._last):
            say(f"{'Warning: ' * warning}{message}", "yellow" if warning else "", err)
        self._last = message


def show_log() -> None:
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def _describe(progress: Progress) -> str:
    parts = progress.describe()
    if progress.budget and (spent := progress.budget.journal.spend).calls:
        parts.append(f"{spent.calls:,} calls")
        if spent.dollars != 0:
            cap = f" of {spend(progress.budget.cap)}" if progress.budget.cap else ""
            parts.append("price unknown" if spent.dollars is None else f"{spend(spent.dollars)}{cap} spent")
    if (left := progress.seconds_left()) is not None:
        parts.append(f"about {left / 60:.0f} min left" if left >= 90 else f"about {left:.0f} s left")
    return printable(" | ".join(parts))


@contextmanager
def show_progress(given: Progress | None = None) -> Iterator[Progress]:
    """A bar on a terminal, and plain lines in a pipe."""
    progress = given or Progress()

    def bar() -> RenderableType:
        drawn = ProgressBar(1, progress.fraction, 40)
        return Group(drawn, "", Text(_describe(progress))) if progress.budget else ""

    if err.is_terminal:
        with Live(get_renderable=bar, console=err, transient=True, refresh_per_second=2, redirect_stdout=False):
            yield progress
        return

    ended = threading.Event()

    def lines() -> None:
        pause = FIRST_LINE_SECONDS
        while not ended.wait(pause):
            if progress.budget:
                say(_describe(progress), console=err)
                pause = LINE_SECONDS

    threading.Thread(target=lines, daemon=True).start()
    try:
        yield progress
    finally:
        ended.set()
