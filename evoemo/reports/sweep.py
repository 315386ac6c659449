"""A sweep's table and plot."""

import textwrap
from pathlib import Path

from evoemo.reports.canvas import INK, canvas, interval_row, save, styled
from evoemo.reports.export import write_csv
from evoemo.runs.sweep import Swept
from evoemo.text import one_line

PANELS = {"savings": "savings", "deal_rate": "deal rate", "turns": "turns", "gain": "reward minus vanilla's"}


def write_sweep(swept: Swept) -> list[Path]:
    names = list(swept.cells[0].figures)
    header = [
        "cell",
        "seller",
        "seeds",
        "better_than_vanilla",
        *(n + end for n in names for end in ("", "_low", "_high")),
    ]
    rows = [
        [cell.label, ", ".join(cell.sellers), len(cell.runs), cell.better]
        + [x for figure in cell.figures.values() for x in (figure.value, figure.low, figure.high)]
        for cell in swept.cells
    ]
    sellers = ", ".join(dict.fromkeys(seller for cell in swept.cells for seller in cell.sellers))
    with styled():
        caption = f"Seller: {sellers}. Evolved policies on held-out scenarios, with 95% intervals across seeds."
        figure = canvas(caption, (11, 1.7 + 0.42 * min(len(rows), 100)))
        figure.suptitle(one_line(swept.name), x=0.01, ha="left")
        panels = figure.subplots(1, len(PANELS), sharey=True)
        for axes, (name, label) in zip(panels, PANELS.items(), strict=True):
            for row, cell in enumerate(swept.cells):
                one = cell.figures[name]
                interval_row(axes, row, one.value, one.low, one.high, INK)
            axes.set_xlabel(label)
            axes.locator_params(axis="x", nbins=4)
        panels[-1].axvline(0, color="#999999", linewidth=0.8)
        panels[0].set_yticks(range(len(rows)), [textwrap.fill(one_line(cell.label, 100), 44) for cell in swept.cells])
        panels[0].set_ylim(len(rows) - 0.5, -0.5)
        return [write_csv(swept.path / "sweep.csv", header, rows), save(figure, swept.path / "sweep.png")]
