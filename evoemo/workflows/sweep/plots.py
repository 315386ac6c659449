"""A sweep's plots."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from matplotlib.figure import Figure

from evoemo.results.comparisons import FORMS
from evoemo.results.plotting import INK, as_percent, draw_intervals, label_grid, lines_of, new_figure, wrap_label
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_span
from evoemo.text import one_line
from evoemo.workflows.sweep.cells import Cell
from evoemo.workflows.sweep.reader import SweepReader

PANELS = ("gain", "savings", "deal_rate", "turns")
MOST_ROWS = 100  # of cells in the panels
MOST_SIDE = 30  # of cells in the transfer map


def _labels(ranked: Sequence[Cell]) -> list[str]:
    return [wrap_label(f"{rank}. {cell.label}") for rank, cell in enumerate(ranked, 1)]


def _left_out(shown: int, sweep: SweepReader) -> str:
    return f" These are the first {shown} of {len(sweep.cells)} cells by rank." * (shown < len(sweep.cells))


def plot_panels(sweep: SweepReader, figures: Mapping[str, str], note: str) -> Figure:
    cells, names = sweep.ranked[:MOST_ROWS], [name for name in PANELS if name in figures]
    labels = _labels(cells)
    caption = f"Evolved policies, by rank. {note}{_left_out(len(cells), sweep)}"
    figure = new_figure(caption, (4.5 + 1.7 * len(names), 1.7 + len(cells) * (0.2 + 0.17 * lines_of(labels))))
    figure.suptitle(one_line(sweep.name, 100), x=0.01, ha="left")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        draw_intervals(axes, [(label, cell.figure(name), INK) for label, cell in zip(labels, cells, strict=True)])
        axes.set_xlabel(figures[name])
        axes.locator_params(axis="x", nbins=3)
        if name not in FORMS:
            as_percent(axes.xaxis)
    panels[0].axvline(0, color="#999999", linewidth=0.8)
    return figure


def plot_transfer(sweep: SweepReader, intervals: str) -> Figure:
    """Each label is written once, in full, and the columns go by rank."""
    cells = sweep.ranked[:MOST_SIDE]
    labels = _labels(cells)
    gains = [[cell.transfer.get(origin.label, Interval(None)) for cell in cells] for origin in cells]
    note = f"Boxed intervals exclude zero, with no correction.{_left_out(len(cells), sweep)}"
    size = (4.6 + 1.15 * max(len(cells), 3), 2 + len(cells) * max(0.55, 0.1 + 0.17 * lines_of(labels)))
    figure = new_figure(f"{intervals} {note}", size)
    axes = figure.subplots()
    values = np.array([[one.value or 0.0 for one in row] for row in gains])
    reach = 1.6 * max(float(np.abs(values).max()), 1e-6)
    axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
    numbers = [str(number) for number in range(1, len(cells) + 1)]
    label_grid(axes, labels, numbers, map(_entry, chain(*gains)), size=8, slanted=False)
    axes.set(title="Reward over vanilla, when a policy moves", ylabel="evolved in")
    axes.set_xlabel("played in the cell of this number")
    return figure


def _entry(one: Interval) -> tuple[str, bool]:
    if one.value is None:
        return "n/a", False
    clear = one.low != one.high and ((one.low or 0) > 0 or (one.high or 0) < 0)
    return f"{one.value:+z.2f}\n{format_span(one.low, one.high, '+z.2f')}", clear
