"""A note of what was spent, kept beside the journal, so that the loss of the journal shows."""

from collections.abc import Callable
from pathlib import Path

from evoemo.documents import load, store
from evoemo.errors import InputError
from evoemo.models import Spend, spend_in
from evoemo.settings import Stored
from evoemo.text import spend

FILE = "spend.json"
JOURNAL = "journal.jsonl"


class SpendFile(Stored):
    dollars: float
    calls: int
    journal_bytes: int


def record_spend(folder: Path, spent: Spend) -> None:
    dollars, calls = spent.priced, spent.calls  # first, so that the size takes in all that they count
    store(folder / FILE, SpendFile(dollars=dollars, calls=calls, journal_bytes=(folder / JOURNAL).stat().st_size))


def journal_loss(folder: Path, *, has_paid: Callable[[], bool] = lambda: False) -> str:
    """How the journal falls short of what was spent, if it does. `has_paid` stands in for a missing note."""
    journal = folder / JOURNAL
    size = journal.stat().st_size if journal.exists() else None
    if not (folder / FILE).exists():
        return f"{journal} is {'missing' if size is None else 'empty'}" if not size and has_paid() else ""
    noted = load(folder / FILE, SpendFile, "Delete it. It is written again from the journal.")
    known = f", and at least {spend(noted.dollars)} was spent" * bool(noted.dollars)
    if size is None:
        return f"{journal} is missing{known}"
    if size >= noted.journal_bytes:
        return ""
    left = spend_in(journal)  # a torn last line loses no dollar, since its call was announced before it
    short = left.priced + left.unconfirmed < noted.dollars - 1e-9 or left.calls < noted.calls - 1
    return f"{journal} has been cut short{known}" if short else ""


def refuse_loss(loss: str, way_on: str) -> None:
    if loss:
        raise InputError(
            f"{loss}. Going on would count the spend from too little, and pay again for the lost replies. Restore the "
            f"journal from a backup, or {way_on}."
        )
