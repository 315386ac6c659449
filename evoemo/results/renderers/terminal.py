"""A document in the terminal. Whatever it holds is text, never markup or a control code."""

from typing import Any

import rich.table
import rich.text
from rich import box
from rich.console import Console, RenderableType

from evoemo.results.document import Code, Document, Section, Table, Text
from evoemo.results.renderers.renderer import Renderer
from evoemo.text import one_line, printable

_STYLES = {"verdict": "bold", "notice": "yellow", "alarm": "bold red", "note": "dim"}


class TerminalRenderer(Renderer):
    def __init__(self, console: Console) -> None:
        self._console = console

    def _printed(self, drawn: RenderableType, *, wraps: bool = True) -> str:
        with self._console.capture() as printed:
            self._console.print(drawn, soft_wrap=not wraps)
        return printed.get()

    def _line(self, text: str, style: str = "") -> str:
        return self._printed(rich.text.Text(text, style), wraps=self._console.is_terminal)

    def section(self, section: Section, depth: int, body: str) -> str:
        heading = self._line(one_line(section.title), "bold underline" if depth == 1 else "bold")
        return f"\n{heading}{body}"

    def text(self, text: Text) -> str:
        parts = (f"`{part.text}`" if isinstance(part, Code) else str(Text(part)) for part in text.parts)
        return self._line("  " * (text.style == "quote") + one_line("".join(parts)), _STYLES.get(text.style, ""))

    def table(self, table: Table) -> str:
        grid = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for column, name in enumerate(table.header):
            side: Any = "right" if table.has_figures(column) else "left"
            grid.add_column(rich.text.Text(one_line(name)), justify=side, overflow="fold")
        for row in table.rows:
            grid.add_row(*(rich.text.Text(one_line(str(cell))) for cell in row))
        return "\n" + (table.title and self._line(one_line(table.title), "bold")) + self._printed(grid)

    def next_steps(self, document: Document) -> str:
        """They are never wrapped, so that they can be copied."""
        lines = (f"{label:<8} {printable(step)}" for label, step in document.next_steps.items())
        return "".join(f"\n{line}" for line in lines) + "\n" * bool(document.next_steps)
