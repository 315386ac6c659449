"""What a table says of its amounts outside their cells: in their headers, and in a column of currencies."""

import re

from evoemo.domain import Domain
from evoemo.errors import InputError
from evoemo.market.listing import AMOUNTS
from evoemo.market.prices import is_blank, period_in, sole_amount
from evoemo.market.tables import InputTable
from evoemo.text import one_line

CURRENCY_COLUMN = re.compile(r"(?!is_).*currency(_?(code|name|symbol))?")


def declared_currencies(table: InputTable, domain: Domain) -> set[str]:
    """A header such as salary_in_usd overrules that column, which then tells of some other amount."""
    named: dict[str, set[str]] = {}
    for header, ours in ((one_line(header, 100), ours) for header, ours in table.names.items() if ours in AMOUNTS):
        periods = period_in(header.replace("_", " ")), period_in(domain.quantity)
        if all(periods) and periods[0] != periods[1]:
            raise InputError(
                f"{table.place}: the column {header!r} is per {periods[0]}, and nothing is converted. Give the "
                f"{domain.quantity}."
            )
        notes = [sole_amount(f"1 {word}", domain) for word in re.split(r"[\s_()\[\]]+", header)[1:] if word]
        if any(one and one.value != 1 for one in notes):
            raise InputError(f"{table.place}: the column {header!r} has a scale in its name. Write amounts in full.")
        named[ours] = {one.unit for one in notes if one and one.unit}
    columns = (cells for name, cells in table.columns.items() if CURRENCY_COLUMN.fullmatch(name))
    cells = set() if named.get("price") or domain.unit else {str(cell) for cells in columns for cell in cells}
    listed = {_currency(one_line(cell, 40).upper(), domain) for cell in cells if not is_blank(cell)}
    return listed.union(*named.values())


def _currency(name: str, domain: Domain) -> str:
    one = sole_amount(f"1 {name}", domain)
    return one.unit if one and one.unit else name
