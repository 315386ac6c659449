"""The rows of a CSV, TSV, JSON, JSON Lines or YAML file, each with its line."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from evoemo.documents import MB, parse_json, parse_yaml, read_text
from evoemo.errors import InputError
from evoemo.text import one_line

MAX_BYTES = 50 * MB
MAX_YAML_BYTES = 5 * MB
HEADER_SEARCH_ROWS = 20
SEPARATORS = ",;\t|"
_TOTAL = re.compile(r"\s*(sum|(grand |sub-?)?totals?):?\s*", re.IGNORECASE)  # a spreadsheet's last row
_JSON_SPACE = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, Any]  # by column name, in lower case


def read_table(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        cause = "is not a kind of table that EvoEmo reads" if path.is_file() else "is not a file"
        raise InputError(f"{path} {cause}. Give craigslist, sample, or a file ending in {', '.join(_READERS)}.")
    return read_text(path, MAX_YAML_BYTES if _READERS[suffix] is _yaml else MAX_BYTES)


def rows_of(path: Path, text: str) -> list[Row]:
    rows = []
    for line, cells in _READERS[path.suffix.lower()](text, str(path)):
        if not isinstance(cells, dict):
            raise InputError(f"{path}, line {line}: expected a listing, with a title and a price.")
        named = {_column(name): value for name, value in cells.items()}
        if len(named) < len(cells):
            raise InputError(f"{path}, line {line}: two fields have the same name. Remove one.")
        if named and not _TOTAL.fullmatch(str(named.get("title"))):
            rows.append(Row(line, named))
    return rows


def _column(name: str) -> str:
    """`Price ($)`, ` PRICE` and `price:` all name the price."""
    return re.sub(r"\s*[(\[].{0,20}[)\]]$", "", one_line(name, 100)).strip(" *:").casefold()


def _delimited(text: str, place: str) -> Iterator[tuple[int, Any]]:
    separator, header_row, header = _find_header(text, place)
    for name in set(header) - {""}:
        if header.count(name) > 1:
            raise InputError(f"{place}: the header names the column {name} twice. Remove one.")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for index, cells in enumerate(reader):
            remark = len(cells) == 1 and cells[0].startswith(("#", "```"))
            if index > header_row and "".join(cells).strip() and not remark and [*map(_column, cells)] != header:
                if "".join(cells[len(header) :]).strip():
                    raise InputError(
                        f"{place}, line {line}: {len(cells)} cells, but the header has {len(header)}. "
                        f"Put quotes around any cell that holds {separator!r}."
                    )
                yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{place}, line {line}: not valid CSV ({error}). Check the quotes in that row.") from None


def _find_header(text: str, place: str) -> tuple[str, int, list[str]]:
    start = text[: csv.field_size_limit()]
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        for index, cells in enumerate(islice(reader, HEADER_SEARCH_ROWS)):
            if {"title", "price"} <= set(names := [_column(cell) for cell in cells]):
                return separator, index, names
    raise InputError(
        f"{place}: none of the first {HEADER_SEARCH_ROWS} rows names both a title and a price column "
        f"(the file starts {one_line(start[:200], 60)!r}). Add a header such as title,price."
    )


def _json(text: str, place: str) -> Iterator[tuple[int, Any]]:
    if re.match(r"\s*\{.*\}[ \t\r]*\n\s*\{", text):  # pandas and the datasets library save JSON Lines as .json
        yield from _json_lines(text, place)
        return
    document = parse_json(text, place)
    rows = _entries(document, place)
    if rows == [document]:
        yield 1, document
        return
    name = "" if rows is document else next(key for key, value in document.items() if value is rows)
    start = re.search(rf"{re.escape(json.dumps(name))}\s*:\s*\[" if name else r"\[", text)
    at, counted, line = start.end() if start else text.index("[") + 1, 0, 1
    decoder = json.JSONDecoder(parse_int=float)
    for row in rows:
        gap = _JSON_SPACE.match(text, at)
        assert gap
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        yield line, row
        at = decoder.raw_decode(text, counted)[1]


def _json_lines(text: str, place: str) -> Iterator[tuple[int, Any]]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if content.strip():
            yield line, parse_json(content.rstrip(), place, line)


def _yaml(text: str, place: str) -> Iterator[tuple[int, Any]]:
    for row in _entries(parse_yaml(text, place, typed=False), place):
        if row is not None:
            yield getattr(row, "line", 1), row


def _entries(document: Any, place: str) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        if {"title", "price"} <= {*map(_column, document)} or "agent_info" in document:
            return [document]
        if len(lists := [value for value in document.values() if isinstance(value, list)]) == 1:
            return lists[0]
    raise InputError(f"{place}: expected one list of listings, each with a title and a price.")


_READERS = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".txt": _delimited,
    ".json": _json,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".yaml": _yaml,
    ".yml": _yaml,
}
