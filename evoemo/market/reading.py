"""From a user's files, or the corpus's, to listings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from evoemo.errors import InputError, log
from evoemo.market.cleaning import CleanedTable
from evoemo.market.corpus import DIALOGUE_FIELDS, merge_copies, take_listings_from_dialogues
from evoemo.market.listing import AMOUNTS, TEXTS, Listings
from evoemo.market.tables import InputTable, Layout, NoTable, plain_name, read_table, table_digest
from evoemo.settings import Settings
from evoemo.text import one_line

MOST_SHOWN = 100  # bad rows
COLUMNS = (*TEXTS, *AMOUNTS, "cost_range", "budget_range")
LISTINGS = Layout(
    "listing",
    (*COLUMNS, *DIALOGUE_FIELDS),
    (("title",), ("price", "budget_high", "budget_range")),
    {  # the names in the published scenarios of Used Car Salesbots
        "product_name": "title",
        "product_description": "description",
        "seller_res_price_range": "cost_range",
        "buyer_res_price_range": "budget_range",
    },
    hint="Add a header such as title,price, or give the file's own names, as in --set columns.price=list_price.",
)
_MAYBE_NO_TABLE = (".txt", ".json", ".yaml", ".yml")


def _our_columns(columns: dict[str, str]) -> dict[str, str]:
    if unknown := [name for name in columns if name not in COLUMNS]:
        raise ValueError(f"has no {one_line(unknown[0], 40)!r}. Write ours: the file's. Ours are {', '.join(COLUMNS)}.")
    if len({name.casefold() for name in columns.values()}) < len(columns):
        raise ValueError("gives one of the file's columns twice.")
    return columns


class TableSettings(Settings):
    columns: Annotated[dict[str, str], AfterValidator(_our_columns)] = {}  # ours: the file's
    bad_rows: Literal["refuse", "skip"] = "refuse"


def read_listings(*paths: Path, own: TableSettings | None = None) -> Listings:
    """`own` is given for a user's files, whose ignored columns are then named."""
    return _read(paths, own and own.model_dump_json(), (*map(table_digest, paths),))


@lru_cache(maxsize=1)  # a sweep reads its source for every run
def _read(paths: tuple[Path, ...], own: str | None, _contents: tuple[bytes, ...]) -> Listings:
    settings = TableSettings.model_validate_json(own or "{}")
    tables = [*_tables(paths, settings.columns)]
    _check_columns(tables, settings.columns, warn=own is not None)
    dialogues = [*map(take_listings_from_dialogues, tables)]
    cleaned = [*map(CleanedTable, tables)]
    _report_bad_rows(cleaned, skip=settings.bad_rows == "skip")
    plain = [table.listings(~rows) for table, rows in zip(cleaned, dialogues, strict=True)]
    discussed = chain.from_iterable(table.listings(rows) for table, rows in zip(cleaned, dialogues, strict=True))
    if not (parts := [part for part in (*plain, Listings.of(merge_copies(discussed))) if part]):
        raise InputError(f"{paths[0]} has no listings. Add rows with a title and a price.")
    return Listings.join(parts)


def _tables(paths: Sequence[Path], renamed: Mapping[str, str]) -> Iterator[InputTable]:
    for path in paths:
        try:
            yield read_table(path, replace(LISTINGS, renamed=renamed))
        except NoTable:
            if len(paths) == 1 or path.suffix.lower() not in _MAYBE_NO_TABLE:
                raise
            log.warning("%s is ignored: it is no table with a title and a price.", path)


def _check_columns(tables: Sequence[InputTable], renamed: Mapping[str, str], *, warn: bool) -> None:
    listed = [table for table in tables if "title" in table.columns or not table.columns.keys() & DIALOGUE_FIELDS]
    names = [(given, ours) for table in listed for given, ours in table.names.items() if given.strip()]
    for ours, theirs in renamed.items():
        if listed and not any(plain_name(given) == plain_name(theirs) for given, _ in names):
            raise InputError(
                f"columns.{ours}: {listed[0].place} has no column {one_line(theirs, 40)!r}. "
                f"It has {one_line(', '.join(listed[0].names), 500)}."
            )
    if warn and (ignored := dict.fromkeys(given for given, ours in names if ours not in COLUMNS)):
        unread = one_line(", ".join(ignored), 500)
        log.warning("These columns are ignored: %s. To use one, name it, as in --set columns.cost=NAME.", unread)


def _report_bad_rows(tables: Sequence[CleanedTable], *, skip: bool) -> None:
    if not (count := sum(table.count_problems() for table in tables)):
        return
    lines = [*islice(chain.from_iterable(table.problems(MOST_SHOWN) for table in tables), MOST_SHOWN)]
    listed = "\n".join(lines + [f"… and {count - MOST_SHOWN:,} more."] * (count > MOST_SHOWN))
    rows = f"{count:,} bad row{'s' * (count > 1)}"
    if not skip:
        raise InputError(f"{listed}\nMend the {rows}, or leave out any with --set bad_rows=skip.")
    log.warning("%s skipped:\n%s", rows, listed)
