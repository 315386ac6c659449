"""CSV in which no cell is a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from evoemo.text import one_line


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    for row in chain([header], rows):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow([_inert(c) if isinstance(c, str) else c for c in row])
        yield text.getvalue().encode()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts with one of these signs, and some split cells at semicolons."""
    parts = one_line(cell).split(";")
    signs = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(signs) else part for part in parts)
