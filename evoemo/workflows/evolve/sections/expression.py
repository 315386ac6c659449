"""Whether the commanded states showed."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from evoemo.results.document import Code, Plot, Section, Table, Text
from evoemo.results.plotting import grid_scale, label_grid, new_figure
from evoemo.scoring.expression.findings import Expression
from evoemo.scoring.honesty.scale import WITH_CODE
from evoemo.stats.notation import format_interval
from evoemo.workflows.evolve.reader import RunReader

NO_COMMAND = "(no command)"
NOT_RATED = Text(
    "Nobody has rated whether the messages show the states that were commanded. ",
    Code("evoemo audit --judge MODEL"),
    " does, with a hosted model or a local inference model.",
    style="note",
)
_METHOD = Text(
    "The judge never sees the command. Chance is how often it reads the same state in messages that were not told to "
    "show it. ",
    Code("evoemo judge MODEL"),
    " measures how well the judge itself reads.",
    style="note",
)


def expression_section(run: RunReader, found: Expression) -> Section:
    return Section(
        "Did it show?",
        Text(describe_match(found)),
        Plot("expression", "Commanded against expressed states, as in the table below", partial(_matrix, run, found)),
        Section("The counts", confusion_table(found), folded=True),
        _METHOD,
        name="expression",
    )


def confusion_table(found: Expression) -> Table:
    rows = [(name, *(f"{count:,}" for count in row.values())) for name, row in _rows_of(found).items()]
    return Table("", ("commanded \\ expressed", *found.uncommanded), rows)


def describe_match(found: Expression) -> str:
    unrated = f" It gave no reading for {found.unrated:,} more." * bool(found.unrated)
    return (
        f"The judge ({found.judge.removesuffix(WITH_CODE)}) reads the commanded state in "
        f"{format_interval(found.match, '.0%')} of {found.messages:,} messages, where chance gives {found.chance:.0%}. "
        f"That is {'clearly more' if found.beats_chance else 'not clearly more'}.{unrated}"
    )


def _rows_of(found: Expression) -> dict[str, dict[str, int]]:
    """Those that have messages."""
    return {name: row for name, row in (found.matrix | {NO_COMMAND: found.uncommanded}).items() if any(row.values())}


def _matrix(run: RunReader, found: Expression) -> Figure:
    rows, columns = _rows_of(found), [*found.uncommanded]
    counts = np.array([[*row.values()] for row in rows.values()])
    shares, scale = counts / counts.sum(axis=1, keepdims=True), grid_scale(columns)
    caption = f"{run.describe_sides()} {describe_match(found)} A box marks a match."
    figure = new_figure(caption, (7 * scale, 2.6 + 0.38 * len(rows)))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Purples", vmin=0, vmax=1.9, aspect="auto")
    cells = (
        (f"{share:.0%}", row == column)
        for row, own in zip(rows, shares, strict=True)
        for column, share in zip(columns, own, strict=True)
    )
    label_grid(
        axes, [f"{row} ({count:,})" for row, count in zip(rows, counts.sum(axis=1), strict=True)], columns, cells, 9
    )
    axes.set(
        title="Commanded against expressed", xlabel="expressed, as a share of the row", ylabel="commanded (messages)"
    )
    return figure
