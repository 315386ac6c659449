"""The two output streams. Whatever is printed on them is text, never markup or a control code."""

import json
import logging
import sys
from collections.abc import Container
from typing import Any

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from evoemo.errors import log
from evoemo.spreadsheets import Table
from evoemo.text import one_line, printable


def _console(stream: Any) -> Console:
    # When piped, nothing is wrapped or cut to a width that nobody has.
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 200)


out = _console(sys.stdout)
err = _console(sys.stderr)


def say(text: str = "", style: str = "", console: Console = out) -> None:
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def emit_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        say(f"{'Warning: ' * warning}{record.getMessage()}", "yellow" if warning else "", err)


def show_log() -> None:
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


def show_table(table: Table, left: Container[int] = (0,)) -> None:
    if table.title:
        heading(table.title)
    grid = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, name in enumerate(table.header):
        grid.add_column(Text(one_line(name)), justify="left" if index in left else "right", overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text(one_line(str(cell))) for cell in row))
    out.print(grid)


def heading(text: str) -> None:
    say()
    say(text, "bold")
