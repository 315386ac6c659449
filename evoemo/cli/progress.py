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
from evoemo.runs.meter import Meter
from evoemo.text import printable, spend

FIRST_LINE_SECONDS = 3
LINE_SECONDS = 15


def describe(meter: Meter) -> str:
    stage = re.sub(r"race-.*", "final race", meter.stage).replace("holdout", "held-out scenarios")
    parts = [re.sub(r"-0*(?=\d)", " ", stage), f"{meter.done:,}/{meter.planned:,} negotiations"]
    if meter.account and (spent := meter.account.journal.spend).calls:
        parts.append(f"{spent.calls:,} calls")
        if spent.dollars != 0:
            cap = f" of {spend(meter.account.cap)}" if meter.account.cap else ""
            parts.append("price unknown" if spent.dollars is None else f"{spend(spent.dollars)}{cap} spent")
    if (left := meter.seconds_left()) is not None:
        parts.append(f"about {left / 60:.0f} min left" if left >= 90 else f"about {left:.0f} s left")
    return printable(" | ".join(parts))


@contextmanager
def progress() -> Iterator[Meter]:
    meter = Meter()

    def bar() -> RenderableType:
        return Group(ProgressBar(meter.planned, meter.done, 40), "", Text(describe(meter))) if meter.account else ""

    if err.is_terminal:
        with Live(get_renderable=bar, console=err, transient=True, refresh_per_second=2, redirect_stdout=False):
            yield meter
        return

    ended = threading.Event()

    def lines() -> None:
        pause = FIRST_LINE_SECONDS
        while not ended.wait(pause):
            if meter.account:
                say(describe(meter), console=err)
                pause = LINE_SECONDS

    threading.Thread(target=lines, daemon=True).start()
    try:
        yield meter
    finally:
        ended.set()
