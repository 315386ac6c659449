"""The two output streams. Whatever is printed on them is text, never markup or a control code."""

import json
import logging
import sys
from typing import Any

from rich.console import Console
from rich.text import Text

from evoemo.text import printable


def _console(stream: Any) -> Console:
    # When piped, nothing is wrapped or cut to a width that nobody has.
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 200)


out = _console(sys.stdout)
err = _console(sys.stderr)


def say(text: str = "", style: str = "", console: Console = out) -> None:
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def emit_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        say(f"{'Warning: ' * warning}{record.getMessage()}", "yellow" if warning else "", err)
