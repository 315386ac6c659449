"""The paper's tables of pairings by baselines, in LaTeX."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from evoemo.comparison.formats import Versus
from evoemo.documents import write_whole
from evoemo.games.game import Game
from evoemo.results.comparisons import FORMS
from evoemo.results.document import Stacked, Table
from evoemo.results.renderers.latex import DOCUMENT, HEAD, LatexRenderer, chunks
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_span, format_value

Rows = Mapping[str, Mapping[str, Mapping[str, Interval]]]  # by pairing, arm and figure
MOST_DIFFERENCES = 5  # side by side
MARKS = (0.05, 0.01, 0.001)
MARKS_NOTE = "*, ** and *** mark p below 0.05, 0.01 and 0.001, in paired tests, after correcting for their number."


def paper_tables(rows: Rows, caption: str, game: Game) -> list[Table]:
    """The baselines come first, as in the paper."""
    terms, arms = game.terms, dict.fromkeys(arm for row in rows.values() for arm in row)
    titles = {
        "savings": f"The {terms.buyer}'s {terms.savings}, in percent of the room to haggle, over deals",
        "discount": f"Percent {terms.discount}, over deals",
        "deal_rate": "Deal rate, in percent",
        "turns": "Turns of a negotiation",
        "reward": "Reward",
        "flagged": "Percent of negotiations that the code checks flag for a false or unsupported claim",
    }
    columns = sorted(arms, key=lambda arm: arm == "evolved")
    return [
        Table(
            f"{titles[name]}. {caption}",
            ("", *columns),
            [(label, *(_entry(name, row.get(arm, {}).get(name)) for arm in columns)) for label, row in rows.items()],
            name.replace("_", "-"),
        )
        for name in (titles if game.has_prices else ["reward"])
    ]


def difference_table(title: str, caption: str, label: str, rows: Mapping[str, Mapping[str, Versus]]) -> Iterator[Table]:
    """In as many parts as keep it readable."""
    columns = [*dict.fromkeys(name for row in rows.values() for name in row)]
    for number, start in enumerate(range(0, len(columns), MOST_DIFFERENCES), 1):
        some = columns[start : start + MOST_DIFFERENCES]
        cells = [(name, *(_marked(row.get(column)) for column in some)) for name, row in rows.items()]
        yield Table(f"{title}. {MARKS_NOTE} {caption}", ("", *some), cells, label + f"-{number}" * (number > 1))


def _marked(versus: Versus | None) -> Stacked | str:
    if not versus or isinstance(entry := _entry("gain", versus.interval), str):
        return "n/a"
    marks = sum(versus.p_adjusted < level for level in MARKS) * (versus.verdict != "unclear")
    return entry._replace(figure=entry.figure + "*" * marks)


def transfer_table(gains: Mapping[str, Mapping[str, Interval]], caption: str) -> list[Table]:
    """`gains` is by the cell that a policy plays in, and then by the one that it evolved in."""
    origins = [cell for cell in gains if any(cell in row for row in gains.values())]
    rows = [(origin, *(_entry("gain", row.get(origin)) for row in gains.values())) for origin in origins]
    title = (
        f"Transfer: the reward less vanilla's, of the policy that evolved in each row, in each column's cell. {caption}"
    )
    return [Table(title, ("", *gains), rows, "transfer")] if rows else []


def _entry(name: str, figure: Interval | None) -> Stacked | str:
    if not figure or figure.value is None:
        return "n/a"
    form = FORMS.get(name, "z.0%")
    value, ends = format_value(figure, form), format_span(figure.low, figure.high, form)
    ends = ends if {"-", "+"} & {*value + ends} else ends.replace(" to ", "–")
    return Stacked(*(part.replace("%", "").replace("-", "−") for part in (value, ends)))


def write_paper_tables(tables: Iterable[Table], folder: Path) -> list[Path]:
    """For `\\input`, and the same as a whole document."""
    parts = [part for table in tables for part in LatexRenderer(folder).parts_of(table)]
    pages = "\\clearpage\n".join("".join(page) for page in chunks(parts, 6))
    files = {folder / "table.tex": "".join(parts), folder / "table-standalone.tex": DOCUMENT % pages}
    for path, text in files.items():
        write_whole(path, [(HEAD + text).encode("ascii")])
    return [*files]
