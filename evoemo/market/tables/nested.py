"""JSON, JSON Lines and YAML, whose rows name their own fields."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from evoemo.documents import parse_json, parse_yaml
from evoemo.errors import InvalidData
from evoemo.market.tables.table import InputTable, Layout, NoTable, plain_name

_JSON_SPACE = re.compile(r"[\s,]*")


def read_json(text: str, place: str, layout: Layout) -> InputTable:
    # A file's ending says little: pandas saves JSON Lines as .json, and Salesbots one object as .jsonl.
    table, in_lines = InputTable(place), re.match(r"\s*\{.*\}[ \t\r]*\n\s*[^\s,\]}]", text)
    rows = _json_lines(text, table) if in_lines else _numbered(_json(text, place, layout), table, layout)
    return _fill(table, rows, layout)


def read_yaml(text: str, place: str, layout: Layout) -> InputTable:
    groups = _groups(parse_yaml(text, place, typed=False), place, layout)
    rows = ((name, row) for name, rows in groups.items() for row in rows if row is not None)
    placed = ((getattr(row, "line", 1), _add_category(row, name, groups)) for name, row in rows)
    table = InputTable(place)
    return _fill(table, _numbered(placed, table, layout), layout)


def _numbered(placed: Iterable[tuple[int, Any]], table: InputTable, layout: Layout) -> Iterable[tuple[int, Any]]:
    """By their lines or, if they share those, by their places."""
    rows = [*placed]
    if all(one[0] != other[0] for one, other in pairwise(rows)):
        return rows
    table.counts = layout.row
    return enumerate((row for _, row in rows), 1)


def _opened(row: dict[str, Any], paths: Sequence[str] | None, prefix: str = "") -> dict[str, Any]:
    """With keys such as product.name for what `paths` lead into. With None, for the first two levels."""
    opened: dict[str, Any] = {}
    for name, value in ((f"{prefix}{key}", value) for key, value in row.items()):
        wanted = not prefix if paths is None else any(path.startswith(f"{plain_name(name)}.") for path in paths)
        inner = dict(enumerate(value)) if wanted and paths and isinstance(value, list) else value
        opened |= _opened(inner, paths, f"{name[:100]}.") if wanted and isinstance(inner, dict) else {name: value}
    return opened


def _paths(layout: Layout) -> list[str]:
    return [plain_name(name) for name in layout.renamed.values() if "." in name]


def _fill(table: InputTable, rows: Iterable[tuple[int, Any]], layout: Layout) -> InputTable:
    @lru_cache(maxsize=256)
    def places(keys: tuple[str, ...]) -> list[tuple[list[Any], str | None]] | None:
        """Each column, with the key that fills it. None if two keys name one column."""
        names = layout.ours(keys)
        table.names |= zip(keys, names, strict=True)
        sources = {name: key for key, name in zip(keys, names, strict=True) if name}
        if len(sources) < sum(map(bool, names)):
            return None
        if new := [name for name in sources if name not in table.columns]:
            table.columns |= {name: [None] * len(table.lines) for name in new}
            places.cache_clear()
        return [(column, sources.get(name)) for name, column in table.columns.items()]

    paths = _paths(layout)
    for line, row in rows:
        if isinstance(row, dict) and not table.lines:
            table.example = [*_opened(row, None)]
        row = _opened(row, paths) if paths and isinstance(row, dict) else row
        if not isinstance(row, dict):
            table.problems[line] = f"expected a {layout.row}, with {layout.needs}."
        elif (columns := places((*row,))) is None:
            table.problems[line] = "two fields have the same name. Remove one."
        elif row:
            table.lines.append(line)
            for column, key in columns:
                column.append(row.get(key))
    return table


def _json_lines(text: str, table: InputTable) -> Iterator[tuple[int, Any]]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if content := content.strip():
                yield line, parse_json(content, "", line)
        except InvalidData as error:
            table.problems[line] = (
                str(error).removeprefix(f", line {line}").lstrip(": ").replace("is nested", "it is nested")
            )


def _json(text: str, place: str, layout: Layout) -> Iterator[tuple[int, Any]]:
    document = parse_json(text, place)
    groups = _groups(document, place, layout)
    if groups == {"": [document]}:
        yield 1, document
        return
    decoder = json.JSONDecoder(parse_int=float)
    at, counted, line = 0, 0, 1
    for name, rows in groups.items():
        start = re.compile(rf"{re.escape(json.dumps(name))}\s*:\s*\[" if name else r"\[").search(text, at)
        at = start.end() if start else text.index("[", at) + 1
        for row in rows:
            gap = _JSON_SPACE.match(text, at)
            assert gap
            line += text.count("\n", counted, gap.end())
            counted = gap.end()
            yield line, _add_category(row, name, groups)
            at = decoder.raw_decode(text, counted)[1]


def _groups(document: Any, place: str, layout: Layout) -> dict[str, list[Any]]:
    """The document's lists of listings, by their keys."""
    if isinstance(document, list):
        return {"": document}
    if isinstance(document, dict):
        if not layout.missing([*_opened(document, _paths(layout))]) or {"agent_info", "scenario"} & document.keys():
            return {"": [document]}
        lists = {name: value for name, value in document.items() if isinstance(value, list)}
        if len(lists) == 1 or (lists and len(lists) == len(document)):
            return lists
    raise NoTable(f"{place}: expected one list of {layout.row}s, each with {layout.needs}.")


def _add_category(row: Any, group: str, groups: dict[str, list[Any]]) -> Any:
    """Where there are several lists, a list's key is the category of its listings."""
    if len(groups) > 1 and isinstance(row, dict) and "category" not in map(plain_name, row):
        return {**row, "category": group}
    return row
