"""The interface of a renderer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from evoemo.documents import write_whole
from evoemo.results.document import Block, Browser, Dialogue, Document, Plot, Section, Table, Text
from evoemo.text import printable


class Renderer(ABC):
    """Each method returns its block as text, or nothing if the medium can't show that kind."""

    def draw(self, blocks: Iterable[Block], depth: int = 1) -> str:
        return "".join(self._block(block, depth) for block in blocks if block)

    def _block(self, block: Block, depth: int) -> str:
        match block:
            case Section():
                body = self.draw(block.blocks, depth + 1)
                return body and self.section(block, depth, body)
            case Text():
                return self.text(block)
            case Table():
                return self.table(block)
            case Plot():
                return self.plot(block)
            case Dialogue():
                return self.dialogue(block)
            case Browser():
                return self.browser(block)

    @abstractmethod
    def section(self, section: Section, depth: int, body: str) -> str: ...

    @abstractmethod
    def text(self, text: Text) -> str: ...

    @abstractmethod
    def table(self, table: Table) -> str: ...

    def plot(self, plot: Plot) -> str:
        return ""

    def dialogue(self, dialogue: Dialogue) -> str:
        """By default it is a heading and lines of text."""
        texts = [Text(dialogue.setting, style="note")]
        for line in dialogue.lines:
            states = ", ".join(filter(None, [line.state, line.expressed and f"read as {line.expressed}"]))
            who = f"{line.speaker} ({states})" if states else line.speaker
            texts += [Text(f"{line.round}:", style="note")] * bool(line.round)
            texts += [Text(f"({line.speaker}, in private: {line.reasoning})", style="note")] * bool(line.reasoning)
            texts.append(Text(f"{who}, {line.terms}: {line.message}", style="quote"))
            texts += [Text(flag, style="notice") for flag in line.flags]
        texts += map(Text, [dialogue.outcome, *dialogue.notes])
        return self.draw([Section(f"Transcript {dialogue.id}: {dialogue.title}", *texts)], 2)

    def browser(self, browser: Browser) -> str:
        return ""


class FileRenderer(Renderer):
    """One for each report. Any pictures that it needs go into the same folder."""

    suffix: ClassVar[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def page(self, document: Document) -> str: ...

    def write(self, document: Document) -> Path:
        write_whole(path := self.folder / f"report.{self.suffix}", [printable(self.page(document)).encode()])
        return path
