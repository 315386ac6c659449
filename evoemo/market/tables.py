"""The rows of a CSV, TSV, JSON, JSON Lines or YAML file, each with its line."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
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
# The names in the published scenarios of Used Car Salesbots.
_ALIASES = {
    "product_name": "title",
    "product_description": "description",
    "seller_res_price_range": "cost_range",
    "buyer_res_price_range": "budget_range",
}
_JSON_SPACE = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, Any]  # by column name, in lower case


@dataclass(frozen=True)
class Layout:
    """What a table must have, and how errors speak of that."""

    row: str
    needs: str
    header: str  # an example
    fits: Callable[[set[str]], bool]  # given the columns' names


LISTINGS = Layout(
    "listing",
    "a title and a price",
    "title,price",
    lambda names: "title" in names and not names.isdisjoint(("price", "budget_high", "budget_range")),
)


def read_table(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        cause = "is not a kind of table that EvoEmo reads" if path.is_file() else "is not a file"
        raise InputError(f"{path} {cause}. Give a file ending in {', '.join(_READERS)}.")
    return read_text(path, MAX_YAML_BYTES if _READERS[suffix] is _yaml else MAX_BYTES)


def rows_of(path: Path, text: str, layout: Layout = LISTINGS) -> list[Row]:
    rows = []
    for line, cells in _READERS[path.suffix.lower()](text, str(path), layout):
        if not isinstance(cells, dict):
            raise InputError(f"{path}, line {line}: expected a {layout.row}, with {layout.needs}.")
        named = {_column(name): value for name, value in cells.items()}
        if len(named) < len(cells):
            raise InputError(f"{path}, line {line}: two fields have the same name. Remove one.")
        if named and not _TOTAL.fullmatch(str(named.get("title"))):
            rows.append(Row(line, named))
    return rows


def _column(name: str) -> str:
    """`Price ($)`, ` PRICE` and `price:` all name the price."""
    bare = re.sub(r"\s*[(\[].{0,20}[)\]]$", "", one_line(name, 100)).strip(" *:").casefold()
    joined = re.sub("[ -]", "_", bare)
    return _ALIASES.get(joined, joined)


def _delimited(text: str, place: str, layout: Layout) -> Iterator[tuple[int, Any]]:
    separator, header_row, header = _find_header(text, place, layout)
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


def _find_header(text: str, place: str, layout: Layout) -> tuple[str, int, list[str]]:
    start = text[: csv.field_size_limit()]
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        for index, cells in enumerate(islice(reader, HEADER_SEARCH_ROWS)):
            if layout.fits(set(names := [_column(cell) for cell in cells])):
                return separator, index, names
    raise InputError(
        f"{place}: none of the first {HEADER_SEARCH_ROWS} rows names columns for {layout.needs} "
        f"(the file starts {one_line(start[:200], 60)!r}). Add a header such as {layout.header}."
    )


def _json(text: str, place: str, layout: Layout) -> Iterator[tuple[int, Any]]:
    # A file's ending says little: pandas saves JSON Lines as .json, and Salesbots one object as .jsonl.
    if re.match(r"\s*\{.*\}[ \t\r]*\n\s*[^\s,\]}]", text):
        for line, content in enumerate(io.StringIO(text, newline=None), 1):
            if content.strip():
                yield line, parse_json(content.rstrip(), place, line)
        return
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


def _yaml(text: str, place: str, layout: Layout) -> Iterator[tuple[int, Any]]:
    groups = _groups(parse_yaml(text, place, typed=False), place, layout)
    for name, rows in groups.items():
        yield from ((getattr(row, "line", 1), _add_category(row, name, groups)) for row in rows if row is not None)


def _groups(document: Any, place: str, layout: Layout) -> dict[str, list[Any]]:
    """The document's lists of listings, by their keys."""
    if isinstance(document, list):
        return {"": document}
    if isinstance(document, dict):
        if layout.fits({*map(_column, document)}) or {"agent_info", "scenario"} & document.keys():
            return {"": [document]}
        lists = {name: value for name, value in document.items() if isinstance(value, list)}
        if len(lists) == 1 or (lists and len(lists) == len(document)):
            return lists
    raise InputError(f"{place}: expected one list of {layout.row}s, each with {layout.needs}.")


def _add_category(row: Any, group: str, groups: dict[str, list[Any]]) -> Any:
    """Where there are several lists, a list's key is the category of its listings."""
    if len(groups) > 1 and isinstance(row, dict) and "category" not in map(_column, row):
        return {**row, "category": group}
    return row


_READERS = dict.fromkeys((".csv", ".tsv", ".txt"), _delimited) | dict.fromkeys((".json", ".jsonl", ".ndjson"), _json)
_READERS |= dict.fromkeys((".yaml", ".yml"), _yaml)
