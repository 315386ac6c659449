"""A sweep's table and plot."""

import textwrap
from collections.abc import Sequence
from dataclasses import astuple
from itertools import chain
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from evoemo.reports.export import write_csv
from evoemo.reports.figures import INK, draw_intervals, label_grid, new_figure, plot_style, save_figure
from evoemo.reports.sweep_tables import intervals_note
from evoemo.stats.intervals import Interval
from evoemo.studies.cells import Cell
from evoemo.studies.sweep import SweepResult
from evoemo.text import one_line

PANELS = {"savings": "savings", "deal_rate": "deal rate", "turns": "turns", "gain": "reward minus vanilla's"}


def write_sweep(result: SweepResult) -> list[Path]:
    cells = result.cells
    names = [*dict.fromkeys(name for cell in cells for figures in cell.arms.values() for name in figures)]
    header = ["cell", "arm", "seller", "seeds", "better_than_vanilla"]
    header += [name + end for name in names for end in ("", "_low", "_high")]
    rows = [
        [cell.label, arm, ", ".join(cell.sellers), len(cell.runs), cell.better if arm == "evolved" else None]
        + [x for name in names for x in astuple(figures.get(name, Interval(None)))]
        for cell in cells
        for arm, figures in cell.arms.items()
    ]
    with plot_style():
        figures = {"sweep": _panels(result)} | ({"transfer": _transfer(cells)} if cells[0].transfer else {})
        plots = [save_figure(figure, result.path / f"{name}.png") for name, figure in figures.items()]
    return [write_csv(result.path / "sweep.csv", header, rows), *plots]


def _panels(result: SweepResult) -> Figure:
    cells = result.cells
    figure = new_figure(f"Evolved policies. {intervals_note(cells)}", (11, 1.7 + 0.42 * min(len(cells), 100)))
    figure.suptitle(one_line(result.name), x=0.01, ha="left")
    panels = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (name, label) in zip(panels, PANELS.items(), strict=True):
        draw_intervals(axes, [(textwrap.fill(one_line(c.label, 100), 44), c.figures[name], INK) for c in cells])
        axes.set_xlabel(label)
        axes.locator_params(axis="x", nbins=4)
    panels[-1].axvline(0, color="#999999", linewidth=0.8)
    return figure


def _transfer(cells: Sequence[Cell]) -> Figure:
    labels = [*dict.fromkeys([*(cell.label for cell in cells), *cells[0].transfer])]
    gains = [[cell.transfer.get(origin, Interval(None)) for cell in cells] for origin in labels]
    side = min(0.62 * len(labels), 30)
    note = "Boxed intervals exclude zero, with no correction."
    figure = new_figure(f"{intervals_note(cells)} {note}", (side + 4, side + 2.6))
    axes = figure.subplots()
    values = np.array([[one.value or 0.0 for one in row] for row in gains])
    reach = 1.6 * max(float(np.abs(values).max()), 1e-6)
    axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
    texts = []
    for one in chain(*gains):
        margin = None if one.high is None or one.value is None else one.high - one.value
        text = "n/a" if one.value is None else f"{one.value:+z.2f}" + ("" if margin is None else f"\n±{margin:.2f}")
        texts.append((text, bool(margin and abs(one.value or 0) > margin)))
    label_grid(axes, [one_line(label, 40) for label in labels], [one_line(cell.label, 40) for cell in cells], texts)
    axes.set(title="Reward over vanilla, when a policy moves", xlabel="played in", ylabel="evolved in")
    return figure
