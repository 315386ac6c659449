"""A person's ratings of pairs of a run's negotiations, read back."""

from collections.abc import Iterator
from pathlib import Path

from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.market.reading import MOST_SHOWN
from evoemo.market.tables import Layout, read_table
from evoemo.negotiation import Transcript
from evoemo.text import one_line

RATINGS = Layout(
    "rating",
    ("preferred", "a", "b"),
    (("preferred",), ("a",), ("b",)),
    hint="Keep the columns that `evoemo pairs` wrote.",
)
_WINS = {
    **dict.fromkeys(("a", "1", "1.0", "first", "left"), 1.0),
    **dict.fromkeys(("b", "2", "2.0", "second", "right"), 0.0),
    **dict.fromkeys(("tie", "tied", "equal", "same", "=", "both", "neither"), 0.5),
}


def named_transcripts(run: RunReader) -> Iterator[tuple[str, Transcript]]:
    """Two comparisons can hold different negotiations under one id."""
    run.require_whole()
    yield from ((one.id, one) for one in run.search_transcripts())
    for comparison in run.comparisons:
        yield from ((f"look-{comparison.number}/{one.id}", one) for one in run.comparison_transcripts(comparison))


def read_ratings(run: RunReader, path: Path) -> list[tuple[Transcript, Transcript, float]]:
    """Each pair, with 1 if the first won, 0 if the second and 0.5 for a tie. Unrated rows are left out."""
    table, rated = read_table(path, RATINGS), []
    problems = [*table.problems.items()]
    for row, line in enumerate(table.lines):
        if choice := one_line(str(table.cell("preferred", row) or "")).strip("' ").casefold():
            if choice in _WINS:
                rated.append((line, [one_line(str(table.cell(side, row))) for side in "ab"], _WINS[choice]))
            else:
                problems.append((line, f"preferred is {one_line(choice, 30)!r}. Write a, b or tie."))
    if problems:
        raise InputError("\n".join(f"{path}, line {line}: {cause}" for line, cause in sorted(problems)[:MOST_SHOWN]))
    if missing := RATINGS.missing([*table.columns]):
        raise InputError(f"{path} lacks the columns {', '.join(missing)}. {RATINGS.hint}")
    wanted = {name for _, names, _ in rated for name in names}
    known = {name: one for name, one in named_transcripts(run) if name in wanted}
    for line, names, _ in rated:
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{path}, line {line}: {run.folder.path} has no negotiation {one_line(unknown[0], 60)!r}. "
                "Name the run that the pairs came from, and leave columns a and b as they were."
            )
    return [(known[a], known[b], win) for _, (a, b), win in rated]
