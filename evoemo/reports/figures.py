"""What all plots share: colours, captions and saving."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoemo.documents import write_whole
from evoemo.evolution.reader import RunReader
from evoemo.stats.intervals import Interval
from evoemo.text import one_line

INK = "#332288"
SERIES = (INK, "#AA4499", "#117733", "#999933", "#882255", "#44AA99")  # from Paul Tol's muted scheme
_STYLE: Any = {
    "text.parse_math": False,  # a dollar sign in a name is only that
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 12,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
plot_style = partial(matplotlib.rc_context, _STYLE)


def new_figure(caption: str, size: tuple[float, float] = (7, 4.4)) -> Figure:
    figure = Figure(figsize=size, layout="constrained")
    text = textwrap.fill(one_line(caption, 600), int(size[0] * 15))
    figure.supxlabel(text, fontsize=8, color="#555555", x=0.01, ha="left")
    return figure


def provenance(runs: Iterable[RunReader]) -> str:
    facts = []
    for run in runs:
        buyer = f"Buyer: {run.experiment.buyer.label}. " * (run.experiment.role != "buyer")
        facts.append(f"{buyer}Seller: {', '.join(run.experiment.seller_mix())}. Listings: {run.setup.source}.")
    return " ".join(dict.fromkeys(facts))


def draw_intervals(axes: Axes, rows: Sequence[tuple[str, Interval, str]]) -> None:
    """From the top down, each with its label and colour."""
    for row, (_, one, colour) in enumerate(rows):
        if one.low is not None and one.high is not None:
            axes.plot([one.low, one.high], [row, row], color=colour, linewidth=2)
        if one.value is not None:
            axes.plot(one.value, row, "o", color=colour)
    axes.set_yticks(range(len(rows)), [label for label, _, _ in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)


def draw_curve(axes: Axes, points: Mapping[int, Interval], colour: str, label: str = "", style: str = "-") -> None:
    known = {x: (one.value, one.low, one.high) for x, one in points.items() if one.value is not None}
    axes.plot([*known], [y for y, _, _ in known.values()], style, color=colour, marker="o", markersize=4, label=label)
    ends = [[value if end[side] is None else end[side] or 0 for value, *end in known.values()] for side in (0, 1)]
    axes.fill_between([*known], ends[0], ends[1], color=colour, alpha=0.13, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def label_grid(
    axes: Axes, rows: Sequence[str], columns: Sequence[str], cells: Iterable[tuple[str, bool]], size: int = 8
) -> None:
    """`cells` has each one's text and whether it is boxed, row by row."""
    for place, (text, boxed) in enumerate(cells):
        row, column = divmod(place, len(columns))
        box = {"facecolor": "none", "pad": 3} if boxed else None
        axes.text(column, row, text, ha="center", va="center", fontsize=size, bbox=box)
    axes.set_xticks(range(len(columns)), columns, rotation=35, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    axes.spines[:].set_visible(False)


def render_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.set_dpi(130)
    with warnings.catch_warnings(action="ignore"):  # a name in a script that the font lacks
        FigureCanvasAgg(figure).print_png(buffer)  # `savefig` would draw it twice
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path) -> Path:
    write_whole(path, [render_png(figure)])
    return path
