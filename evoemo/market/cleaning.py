"""From a table's cells to listings, a column at a time, with what is wrong in each bad row."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoemo.domain import Domain
from evoemo.market.amounts import decimal_marks, vocabulary
from evoemo.market.columns import column_names
from evoemo.market.currencies import declared_currencies
from evoemo.market.listing import AMOUNTS, Listings
from evoemo.market.prices import is_blank, plain_prices, read_amount, sole_amount
from evoemo.market.tables import InputTable
from evoemo.text import one_line

MAX_TITLE, MAX_DESCRIPTION, MAX_PERSONA = 300, 20_000, 5000
LIMITS = {"title": MAX_TITLE, "category": MAX_TITLE, "description": MAX_DESCRIPTION}
LIMITS |= {"buyer_persona": MAX_PERSONA, "seller_persona": MAX_PERSONA}
_TOTAL = re.compile(r"(sum|(grand |sub-?)?totals?):?", re.IGNORECASE)  # a spreadsheet's last row
_ONES = str.maketrans("23456789", "1" * 8)
Rows = NDArray[np.bool_]


class CleanedTable:
    """It takes over the table's cells."""

    def __init__(self, table: InputTable, domain: Domain) -> None:
        self._table, self._size, self._domain, self._names = table, len(table.lines), domain, column_names(domain)
        self.currencies = declared_currencies(table, domain)  # and then those that its amounts name
        self._faults: list[tuple[Rows, Callable[[int], str]]] = []
        self._split_ranges()
        columns = self._amounts()
        columns |= {name: self._texts(name) for name in LIMITS if name in table.columns or name == "title"}
        self._all = Listings(columns)
        self._check(columns)
        self._counted = np.array([len(title) > 13 or not _TOTAL.fullmatch(title) for title in columns["title"]], bool)
        self._counted[table.placeholders] = False
        self._bad: Rows = self._counted & np.any([rows for rows, _ in self._faults], axis=0)

    def listings(self, rows: Rows) -> Listings:
        """The good ones among `rows`."""
        return self._all.select(rows & self._counted & ~self._bad)

    def count_problems(self) -> int:
        return len(self._table.problems) + int(self._bad.sum())

    def problems(self, most: int) -> Iterator[str]:
        """The first fault of each of the first bad rows."""
        found = [(line, "", cause) for line, cause in self._table.problems.items()][:most]
        for row in np.flatnonzero(self._bad)[:most].tolist():
            cause = next(say(row) for rows, say in self._faults if rows[row])
            found.append((self._table.lines[row], self._all.column("title")[row], cause))
        return (f"{self._table.locate(line, title)}: {cause}" for line, title, cause in sorted(found)[:most])

    def _fault(self, rows: Any, say: Callable[[int], str] | str) -> None:
        self._faults.append((np.asarray(rows, bool), (lambda _: say) if isinstance(say, str) else say))

    def _split_ranges(self) -> None:
        """A range in one cell, such as [70, 90] or 70-90, as two cells."""
        columns = self._table.columns
        for name in ("cost", "budget"):
            if cells := columns.pop(f"{name}_range", None):
                low, high = (columns.setdefault(f"{name}_{end}", [None] * self._size) for end in ("low", "high"))
                wrong = np.zeros(self._size, bool)
                for row, cell in enumerate(cells):
                    if not is_blank(cell):
                        ends = (
                            cell
                            if isinstance(cell, list)
                            else re.split(r"[-–—;]|\bto\b|, ", str(cell)[:200].strip("[] "))
                        )
                        wrong[row] = len(ends) != 2
                        low[row], high[row] = ends if len(ends) == 2 else (None, None)
                self._fault(
                    wrong, f"{self._names[name]}_range should be two {self._domain.terms.price}s, such as 70-90."
                )

    def _amounts(self) -> dict[str, NDArray[Any]]:
        given = {name: _hashable(cells) for name in AMOUNTS if (cells := self._table.columns.pop(name, None))}
        distinct = {cell for cells in given.values() for cell in cells}
        plain = plain_prices(distinct)
        others, domain, marks = distinct - plain.keys(), self._domain, {"." for cell in plain if "." in cell}
        if len(self.currencies) == 1 and self.currencies <= vocabulary(domain).signs.keys():  # it says whose $ that is
            domain = replace(domain, currency=min(self.currencies))
        signed = (*others, *islice((cell for cell in plain if cell[0] == "$"), 1))
        shapes = {cell.translate(_ONES) for cell in signed if isinstance(cell, str)}  # far fewer than the cells
        for one in filter(None, (sole_amount(shape, domain) for shape in shapes)):
            self.currencies |= {one.unit} - {""}
            marks |= {*proven} if len(proven := decimal_marks(one.digits)) == 1 else set()
        # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
        wary = len(marks) > 1 or (self._table.separator == ";" and domain.is_english)
        mark = marks.pop() if len(marks) == 1 else None

        values: dict[Any, float] = plain
        causes: dict[Any, str] = {}
        for cell in others:
            try:
                values[cell] = np.nan if is_blank(cell) else read_amount(cell, domain, mark, wary=wary)
            except ValueError as error:
                values[cell], causes[cell] = np.nan, str(error)

        def complaint(name: str, cells: list[Any], row: int) -> str:
            return f"{self._names[name]} {one_line(repr(cells[row]), 40)} {causes[cells[row]]}."

        columns = {name: np.fromiter(map(values.__getitem__, cells), float) for name, cells in given.items()}
        for name, cells in given.items():
            if causes and any(wrong := [cell in causes for cell in cells]):
                self._fault(wrong, partial(complaint, name, cells))
        price, top = (columns.get(name, np.full(self._size, np.nan)) for name in ("price", "budget_high"))
        return columns | {"price": np.where(np.isnan(price), top, price)}

    def _texts(self, name: str) -> NDArray[Any]:
        cells = self._table.columns.pop(name, None) or [None] * self._size
        read = [*map(_text, cells)]
        self._fault([text is None for text in read], f"the {self._names[name]} should be text.")
        texts = [text or "" for text in read]
        lengths = np.fromiter(map(len, texts), np.int64)
        self._fault(
            lengths > LIMITS[name],
            f"the {self._names[name]} is longer than the limit of {LIMITS[name]:,} characters. Shorten it.",
        )
        if name == "category":
            folded = {text: text.casefold() for text in set(texts)}
            texts = [folded[text] for text in texts]
        return np.array(texts, object)

    def _check(self, columns: dict[str, NDArray[Any]]) -> None:
        """Every comparison with an amount that is not given is false."""
        amount, price, domain, called = self._all.column, columns["price"], self._domain, self._names
        sign, mend = domain.sign, f"{'Lower' if domain.sign > 0 else 'Raise'} it, or leave it empty."
        self._fault(columns["title"] == "", "the title is missing. Add it, or remove the row.")
        self._fault(np.isnan(price), f"the {called['price']} is missing. Add it, or remove the row.")
        for name in ("cost", "cost_low" if sign > 0 else "cost_high"):

            def no_room(row: int, name: str = name) -> str:
                limit = f"must be {domain.beyond('seller')} the {called['price']}, {domain.write(price[row])}"
                return f"the {called[name]}, {domain.write(amount(name)[row])}, {limit}. {mend}"

            self._fault(sign * amount(name) >= sign * price, no_room)
        worst = price
        for name in ("budget_high" if sign > 0 else "budget_low", "budget"):
            worst = np.where(np.isnan(amount(name)), worst, amount(name))
        limit = "the most that the buyer pays" if domain.is_marketplace else f"the {domain.buyer}'s limit"
        past = f"the {called['target']} is {domain.beyond('buyer')} {limit}. {mend}"
        self._fault(sign * amount("target") > sign * worst, past)
        for name in ("cost", "budget"):
            low, high, own = amount(f"{name}_low"), amount(f"{name}_high"), called[name]
            broken = (np.isnan(low) != np.isnan(high)) | (low > high)
            self._fault(broken, f"the {own}'s range needs a {own}_low, and a {own}_high that is no lower.")
            outside = (amount(name) < low) | (amount(name) > high)
            self._fault(outside, f"the {own} is outside its range. Correct it, or leave it empty to have it drawn.")


def _hashable(cells: list[Any]) -> list[Any]:
    """JSON's lists and flags, which are no prices, as text."""
    return [str(cell) if type(cell) in (list, bool) or isinstance(cell, dict) else cell for cell in cells]


def _text(cell: Any) -> str | None:
    """None for what is no text."""
    if type(cell) is str and cell.isprintable() and unicodedata.is_normalized("NFC", cell):  # most are: no copy then
        return " ".join(cell.split()) if "  " in cell else cell.strip()
    parts = [] if cell is None else cell if isinstance(cell, list) else [cell]
    if any(isinstance(part, list | dict) for part in parts):
        return None
    text = unicodedata.normalize("NFC", one_line(" ".join(map(str, parts))))
    return cell if text == cell else text
