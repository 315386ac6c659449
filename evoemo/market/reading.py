"""From a user's files, or the corpus's, to listings."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ValidationInfo, field_validator

from evoemo.domain import Domain
from evoemo.domain.settings import DOMAINS, Currency, DomainSettings, Language, build_domain
from evoemo.errors import InputError, log
from evoemo.market.cleaning import CleanedTable
from evoemo.market.columns import COLUMNS, column_aliases, column_names, table_layout
from evoemo.market.corpus import DIALOGUE_FIELDS, merge_copies, take_listings_from_dialogues
from evoemo.market.listing import Listings
from evoemo.market.tables import InputTable, Layout, NoTable, plain_name, read_table, table_digest
from evoemo.settings import Settings, name_or
from evoemo.text import join_names, one_line

MOST_SHOWN = 100  # bad rows
_MAYBE_NO_TABLE = (".txt", ".json", ".yaml", ".yml")


class TableSettings(Settings):
    domain: Annotated[str | DomainSettings, name_or(DOMAINS, DomainSettings)] = "marketplace"
    currency: Currency = "USD"
    language: Language = "en"
    columns: dict[str, str] = {}  # ours: the file's
    bad_rows: Literal["refuse", "skip"] = "refuse"

    @field_validator("columns")
    @classmethod
    def _our_columns(cls, columns: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        domain = build_domain(info.data.get("domain", "marketplace"), "USD", "en")
        known = COLUMNS if domain.is_marketplace else (*COLUMNS, *column_aliases(domain))
        if unknown := [name for name in columns if name not in known]:
            ours = ", ".join(column_names(domain).values())
            raise ValueError(f"has no {one_line(unknown[0], 40)!r}. Write ours: the file's. Ours are {ours}.")
        if len({name.casefold() for name in columns.values()}) < len(columns):
            raise ValueError("gives one of the file's columns twice.")
        return columns

    @property
    def full_domain(self) -> Domain:
        """The domain, in this currency and language."""
        return build_domain(self.domain, self.currency, self.language)


def read_listings(*paths: Path, own: TableSettings | None = None) -> Listings:
    """`own` is given for a user's files, whose ignored columns are then named."""
    return _read(paths, own and own.model_dump_json(), (*map(table_digest, paths),))


@lru_cache(maxsize=1)  # a sweep reads its source for every run
def _read(paths: tuple[Path, ...], own: str | None, _contents: tuple[bytes, ...]) -> Listings:
    settings = TableSettings.model_validate_json(own or "{}")
    domain = settings.full_domain
    tables = [*_tables(paths, layout := table_layout(domain, settings.columns))]
    _check_columns(tables, layout, warn=own is not None)
    dialogues = [*map(take_listings_from_dialogues, tables)]
    cleaned = [CleanedTable(table, domain) for table in tables]
    currencies = set[str]().union(*(one.currencies for one in cleaned)) if own and not domain.unit else set()
    if len(currencies) > 1:
        named = one_line(join_names(sorted(currencies)), 200)
        raise InputError(f"{paths[0]} has amounts in {named}, and nothing is converted. Give them all in one currency.")
    if others := currencies - {domain.currency}:
        log.warning(
            "%s has amounts in %s, but currency is %s, and nothing is converted. To keep them as they are, set "
            "currency: %s.",
            *(paths[0], min(others), domain.currency, min(others)),
        )
    _report_bad_rows(cleaned, skip=settings.bad_rows == "skip")
    plain = [table.listings(~rows) for table, rows in zip(cleaned, dialogues, strict=True)]
    discussed = chain.from_iterable(table.listings(rows) for table, rows in zip(cleaned, dialogues, strict=True))
    if not (parts := [part for part in (*plain, Listings.of(merge_copies(discussed))) if part]):
        raise InputError(f"{paths[0]} has no {layout.row}s. Add rows with the columns {layout.needs}.")
    return Listings.join(parts)


def _tables(paths: Sequence[Path], layout: Layout) -> Iterator[InputTable]:
    for path in paths:
        try:
            yield read_table(path, layout)
        except NoTable:
            if len(paths) == 1 or path.suffix.lower() not in _MAYBE_NO_TABLE:
                raise
            log.warning("%s is ignored: it is no table with the columns %s.", path, layout.needs)


def _check_columns(tables: Sequence[InputTable], layout: Layout, *, warn: bool) -> None:
    listed = [table for table in tables if "title" in table.columns or not table.columns.keys() & DIALOGUE_FIELDS]
    names = [(given, ours) for table in listed for given, ours in table.names.items() if given.strip()]
    for ours, theirs in layout.renamed.items():
        if listed and not any(plain_name(given) == plain_name(theirs) for given, _ in names):
            raise InputError(
                f"columns.{layout.show(ours)}: {listed[0].place} has no column {one_line(theirs, 40)!r}. "
                f"It has {one_line(', '.join(listed[0].example or listed[0].names), 500)}."
            )
    for table in listed:
        if table.lines and (missing := layout.missing([*table.names])):
            raise InputError(
                f"{table.place} has no column for {join_names([*map(layout.show, missing)])}. It has "
                f"{one_line(', '.join(table.example), 500)}. Name the file's own, as in "
                f"--set columns.{layout.show(missing[0])}=NAME."
            )
    if warn and (ignored := dict.fromkeys(given for given, ours in names if not ours or ours in DIALOGUE_FIELDS)):
        unread = one_line(", ".join(ignored), 500)
        cost = layout.show("cost")
        log.warning("These columns are ignored: %s. To use one, name it, as in --set columns.%s=NAME.", unread, cost)


def _report_bad_rows(tables: Sequence[CleanedTable], *, skip: bool) -> None:
    if not (count := sum(table.count_problems() for table in tables)):
        return
    lines = [*islice(chain.from_iterable(table.problems(MOST_SHOWN) for table in tables), MOST_SHOWN)]
    listed = "\n".join(lines + [f"… and {count - MOST_SHOWN:,} more."] * (count > MOST_SHOWN))
    rows = f"{count:,} bad row{'s' * (count > 1)}"
    if not skip:
        raise InputError(f"{listed}\nMend the {rows}, or leave out any with --set bad_rows=skip.")
    log.warning("%s skipped:\n%s", rows, listed)
