"""CSV, TSV and their like."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from evoemo.market.tables.table import HEADER_SEARCH_ROWS, InputTable, Layout, Numbered, fill_table

SEPARATORS = ",;\t|"


def read_delimited(text: str, place: str, layout: Layout) -> InputTable:
    start, tried = text[: csv.field_size_limit()], []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        for cells in islice(reader, HEADER_SEARCH_ROWS):
            if not layout.missing(cells):
                table = InputTable(place, separator=separator)
                return fill_table(table, cells, _rows(text, reader.line_num, table), layout)
            tried.append(cells)
    raise layout.no_header(place, tried)


def _rows(text: str, line: int, table: InputTable) -> Iterator[Numbered]:
    """Those after `line`. One with a stray quote costs only itself."""
    file = io.StringIO(text, newline="")
    for _ in range(line):
        file.readline()
    while True:
        reader = csv.reader(file, delimiter=table.separator, skipinitialspace=True, strict=True)
        before, start = line, file.tell()
        try:
            for cells in reader:
                yield line + 1, cells
                line, start = before + reader.line_num, file.tell()
            return
        except csv.Error as error:
            file.seek(start)
            line += 1
            if literal := _with_literal_quotes(file.readline().rstrip("\r\n"), table.separator):
                yield line, literal
            else:
                table.problems[line] = f"not valid CSV ({error}). Check the quotes in that row."


def _with_literal_quotes(row: str, separator: str) -> list[str] | None:
    """For a row such as `"Vintage" lamp`, whose quotes are part of its text."""
    mark = re.escape(separator)
    if len(row) > csv.field_size_limit():
        return None
    cells = re.findall(rf'(?:^|{mark}) *(?:"((?:[^"]|"")*+)"(?={mark}|$)|([^{mark}]*))', row)
    if any(bare.startswith('"') and bare.count('"') == 1 for _, bare in cells):
        return None
    return [bare or quoted.replace('""', '"') for quoted, bare in cells]
