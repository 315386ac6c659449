"""A table by its columns, and which of a file's columns are the ones that we read."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evoemo.errors import InputError
from evoemo.text import join_names, one_line

HEADER_SEARCH_ROWS = 20
_CHUNK = 256  # rows: so few that the garbage collector never takes them for lasting, and walks the columns
_MOST_SHARED = 50_000
Numbered = tuple[int, list[Any]]  # a row's line, and its cells


class NoTable(InputError):
    """The file doesn't look like a table of this layout at all."""


def plain_name(name: str) -> str:
    """`Price ($)`, ` PRICE` and `price:` all name the price."""
    bare = re.sub(r"\s*[(\[].{0,20}[)\]]$", "", one_line(name, 100)).strip(" *:").casefold()
    return re.sub("[ -]", "_", bare)


@dataclass(frozen=True)
class Layout:
    row: str  # what one is called
    columns: tuple[str, ...]
    required: tuple[tuple[str, ...], ...]  # one of each
    aliases: Mapping[str, str] = field(default_factory=dict)
    renamed: Mapping[str, str] = field(default_factory=dict)  # ours: the file's
    hint: str = ""  # for a file that lacks a column
    shown: Mapping[str, str] = field(default_factory=dict)  # what the user calls a column, if not as we do
    also: re.Pattern[str] | None = None  # of further columns, which are read under their own names

    @property
    def needs(self) -> str:
        return join_names([self.show(names[0]) for names in self.required])

    def show(self, name: str) -> str:
        return self.shown.get(name, name)

    def ours(self, header: Sequence[str]) -> list[str]:
        """Our name for each column, or nothing for one that we don't read."""
        plain = [*map(plain_name, header)]
        names = [name if (name := self.aliases.get(one, one)) in self.columns else "" for one in plain]
        names = [
            one if self.also and self.also.fullmatch(one) else name for one, name in zip(plain, names, strict=True)
        ]
        exact, chosen = [one_line(name).casefold() for name in header], dict[int, str]()
        for own, theirs in self.renamed.items():
            places = [n for n, name in enumerate(exact) if name == one_line(theirs).casefold()]
            chosen |= dict.fromkeys(places or [n for n, name in enumerate(plain) if name == plain_name(theirs)], own)
        return [chosen.get(n) or ("" if name in chosen.values() else name) for n, name in enumerate(names)]

    def missing(self, header: Sequence[str]) -> list[str]:
        names = set(self.ours(header))
        return [one_of[0] for one_of in self.required if names.isdisjoint(one_of)]

    def no_header(self, place: str, rows: Iterable[Sequence[str]]) -> NoTable:
        """Names what the likeliest of `rows` lacks."""
        none: Sequence[str] = ()
        likeliest = min(rows, key=lambda row: (len(self.missing(row)), -sum(map(bool, row))), default=none)
        lacking = [
            f"{self.renamed[name]} ({self.show(name)})" if name in self.renamed else self.show(name)
            for name in self.missing(likeliest)
        ]
        return NoTable(
            f"{place}: none of the first {HEADER_SEARCH_ROWS} rows names the columns {self.needs}. The nearest, "
            f"{one_line(', '.join(filter(None, likeliest)), 200)!r}, lacks {join_names(lacking)}. {self.hint}"
        )


@dataclass
class InputTable:
    """By columns, since millions of rows would not fit in memory as objects."""

    place: str
    lines: "array[int]" = field(default_factory=lambda: array("L"))  # of each row
    columns: dict[str, list[Any]] = field(default_factory=dict)  # by our names
    names: dict[str, str] = field(default_factory=dict)  # the file's name for each column, and ours if it has one
    problems: dict[int, str] = field(default_factory=dict)  # by line, for rows that could not be taken in
    placeholders: list[int] = field(default_factory=list)  # rows that stand for nothing
    separator: str = ""
    example: list[str] = field(default_factory=list)  # the keys of a first row that has its own
    counts: str = "line"  # what `lines` count: rows, where several share a line

    def locate(self, line: int, title: str = "") -> str:
        named = f" ({one_line(title, 60)!r})" if title and self.counts != "line" else ""
        return f"{self.place}, {self.counts} {line}{named}"

    def cell(self, name: str, row: int) -> Any:
        return self.columns[name][row] if name in self.columns else None


def fill_table(table: InputTable, header: list[str], rows: Iterable[Numbered], layout: Layout) -> InputTable:
    """From the rows under a header, less empty ones, remarks and the header repeated."""
    names, width = layout.ours(header), len(header)
    if twice := [name for name in layout.columns if names.count(name) > 1]:
        name = layout.show(twice[0])
        raise InputError(f"{table.place}: the header names the column {name} twice. Remove one, or rename it.")
    table.names = dict(zip(header, names, strict=True))
    places = {name: place for place, name in enumerate(names) if name}
    table.columns = {name: [] for name in places}
    first, plain = min(places.values()), [*map(plain_name, header)]
    heading = header[first].strip().casefold()
    chunk: list[list[Any]] = []
    shared = {name: dict[Any, Any]() for name in places}  # in a column of few values, equal cells are one object

    def flush() -> None:
        for name, place in places.items():
            cells, seen = [row[place] for row in chunk], shared[name]
            table.columns[name] += map(seen.setdefault, cells, cells) if len(seen) < _MOST_SHARED else cells
        chunk.clear()

    for line, cells in rows:
        if len(cells) != width:
            if len(cells) == 1 and str(cells[0]).startswith(("#", "```")):
                continue
            if not _is_empty(cells[width:]):
                advice = f" Put quotes around any cell that holds {table.separator!r}."
                table.problems[line] = f"{len(cells)} cells, but the header has {width}.{advice}"
                continue
            cells = cells[:width] + [None] * (width - len(cells))
        lead = str(cells[first] or "").strip().casefold()
        if (not lead and _is_empty(cells)) or (lead == heading and [plain_name(str(c or "")) for c in cells] == plain):
            continue
        table.lines.append(line)
        chunk.append(cells)
        if len(chunk) == _CHUNK:
            flush()
    flush()
    return table


def _is_empty(cells: list[Any]) -> bool:
    return not "".join(str(cell) for cell in cells if cell is not None).strip()
