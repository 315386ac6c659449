"""Live progress: a bar on a terminal, and plain lines in a pipe."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from evoemo.cli.terminal import err, say
from evoemo.evaluation.progress import Progress
from evoemo.text import printable, spend

FIRST_LINE_SECONDS = 3
LINE_SECONDS = 15


def describe(progress: Progress) -> str:
    stage = re.sub(r"race-.*", "final race", progress.stage).replace("holdout", "held-out scenarios")
    parts = [re.sub(r"-0*(?=\d)", " ", stage), f"{progress.done:,}/{progress.planned:,} negotiations"]
    if progress.budget and (spent := progress.budget.journal.spend).calls:
        parts.append(f"{spent.calls:,} calls")
        if spent.dollars != 0:
            cap = f" of {spend(progress.budget.cap)}" if progress.budget.cap else ""
            parts.append("price unknown" if spent.dollars is None else f"{spend(spent.dollars)}{cap} spent")
    if (left := progress.seconds_left()) is not None:
        parts.append(f"about {left / 60:.0f} min left" if left >= 90 else f"about {left:.0f} s left")
    return printable(" | ".join(parts))


@contextmanager
def show_progress() -> Iterator[Progress]:
    progress = Progress()

    def bar() -> RenderableType:
        drawn = ProgressBar(progress.planned, progress.done, 40)
        return Group(drawn, "", Text(describe(progress))) if progress.budget else ""

    if err.is_terminal:
        with Live(get_renderable=bar, console=err, transient=True, refresh_per_second=2, redirect_stdout=False):
            yield progress
        return

    ended = threading.Event()

    def lines() -> None:
        pause = FIRST_LINE_SECONDS
        while not ended.wait(pause):
            if progress.budget:
                say(describe(progress), console=err)
                pause = LINE_SECONDS

    threading.Thread(target=lines, daemon=True).start()
    try:
        yield progress
    finally:
        ended.set()
