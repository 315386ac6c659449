"""A result, written once as blocks. Every string in them is plain text, which each renderer escapes in its own way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A notice qualifies the verdict, and an alarm speaks against it. A note gives a method.
Style = Literal["plain", "verdict", "notice", "alarm", "note", "quote"]


class Code(NamedTuple):
    """A command or a key, within a text."""

    text: str


class Link(NamedTuple):
    """To another document or a transcript, which only a page can follow."""

    text: str
    target: str


class Text:
    def __init__(self, *parts: str | Code | Link, style: Style = "plain", name: str = "") -> None:
        self.parts, self.style, self.name = parts, style, name

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def __bool__(self) -> bool:
        return bool(str(self).strip())


def sentences(*texts: str, style: Style = "plain", name: str = "") -> Text:
    """One paragraph of those that are not empty."""
    return Text(" ".join(filter(None, texts)), style=style, name=name)


class Stacked(NamedTuple):
    """A table's cell whose second part may stand below the first."""

    figure: str
    below: str

    def __str__(self) -> str:
        return f"{self.figure} ({self.below})"


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    label: str = ""  # by which a paper refers to it

    def has_figures(self, column: int) -> bool:
        """In place of names or words."""
        starts = (str(row[column]).lstrip("*<+-$ ") for row in self.rows)
        return column > 0 and all(start[:1].isdigit() or start in ("", "n/a", "no spread") for start in starts)


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    description: str
    draw: Callable[[], "Figure"]
    wide: bool = False


@dataclass(frozen=True)
class Line:
    """One move of a dialogue."""

    speaker: str
    terms: str
    message: str
    state: str = ""
    colour: str = ""
    expressed: str = ""  # the state that a judge read in it
    reasoning: str = ""
    flags: Sequence[str] = ()
    round: str = ""  # a heading, if it is the first of two moves that were made at once


@dataclass(frozen=True)
class Dialogue:
    id: str
    title: str
    setting: str
    lines: Sequence[Line]
    outcome: str
    notes: Sequence[str] = ()


class Listed(NamedTuple):
    rank: int  # the lowest are kept where not all fit, and any below 0 always
    tags: Callable[[], Mapping[str, Sequence[str]]]
    dialogue: Callable[[], Dialogue]


@dataclass(frozen=True)
class Browser:
    """Many dialogues, which a page lets its reader filter by their tags."""

    filters: Sequence[str]
    listed: Callable[[], Iterable[Listed]]


class Section:
    """It leaves out the blocks that are None or empty. A page shows a `folded` one on a click."""

    def __init__(self, title: str, *blocks: "Block | None", name: str = "", folded: bool = False) -> None:
        self.title, self.blocks, self.name, self.folded = title, [*filter(None, blocks)], name, folded

    def __bool__(self) -> bool:
        return bool(self.blocks)


Block = Text | Table | Plot | Dialogue | Browser | Section


@dataclass(frozen=True)
class Document:
    name: str
    lead: Sequence[Text]  # what a command ends with. Empty ones are left out.
    sections: Callable[[], Iterable[Section]] = list  # they take far longer to work out than the lead
    next_steps: Mapping[str, str] = field(default_factory=dict)  # paths and commands, which only the terminal shows

    def plots(self) -> list[Plot]:
        return [*_plots_in(self.sections())]


def _plots_in(blocks: Iterable[Block]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plot):
            yield block
        elif isinstance(block, Section):
            yield from _plots_in(block.blocks)
