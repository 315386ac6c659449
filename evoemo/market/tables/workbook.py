"""Excel's and LibreOffice's workbooks."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from evoemo.documents import MB
from evoemo.errors import InputError, log
from evoemo.market.tables.table import HEADER_SEARCH_ROWS, InputTable, Layout, Numbered, fill_table
from evoemo.text import one_line


def read_workbook(path: Path, layout: Layout, limit: int) -> InputTable:
    """Its first sheet that has the layout."""
    table, tried = None, []
    for name, rows in _sheets(_unpack(path, limit)):
        for _, cells in islice(rows, HEADER_SEARCH_ROWS):
            if layout.missing(header := [*map(str, cells)]):
                tried.append(header)
                continue
            if table:
                log.warning("%s: the sheet %r is ignored, as only the first table is read.", path, one_line(name, 40))
            table = table or fill_table(InputTable(str(path)), header, rows, layout)
            break
    if table is None:
        raise layout.no_header(str(path), tried)
    return table


def _unpack(path: Path, limit: int) -> bytes:
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py")), str(path.resolve())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        if len(lines := process.stdout.read(limit + 1)) > limit:
            process.kill()
            raise InputError(f"{path} unpacks to more than the limit of {limit / MB:g} MB. Give a smaller file.")
    if process.returncode:
        raise InputError(f"{path} is damaged, too large or locked by a password, or is no workbook. Save it as CSV.")
    return lines


def _sheets(lines: bytes) -> Iterator[tuple[str, Iterator[Numbered]]]:
    for sheet in (b"\n" + lines).split(b'\n"')[1:]:
        name, *rows = sheet.splitlines()
        yield json.loads(b'"' + name), enumerate(map(json.loads, rows), 1)
