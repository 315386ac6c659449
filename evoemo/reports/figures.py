"""What all plots share: colours, captions and saving."""

import io
import textwrap
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoemo.documents import write_whole
from evoemo.evolution.reader import RunReader
from evoemo.experiment.schema import Experiment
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


def plot_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_STYLE)


def new_figure(caption: str, size: tuple[float, float] = (7, 4.4)) -> Figure:
    figure = Figure(figsize=size, layout="constrained")
    text = textwrap.fill(one_line(caption, 600), int(size[0] * 15))
    figure.supxlabel(text, fontsize=8, color="#555555", x=0.01, ha="left")
    return figure


def provenance(runs: Iterable[RunReader]) -> str:
    facts = (f"{_sides(run.experiment)} Listings: {run.setup.source}." for run in runs)
    return " ".join(dict.fromkeys(facts))


def _sides(experiment: Experiment) -> str:
    buyer = f"Buyer: {experiment.buyer.label}. " * (experiment.role != "buyer")
    return f"{buyer}Seller: {', '.join(experiment.seller_mix())}."


def interval_row(axes: Axes, row: int, value: float | None, low: float | None, high: float | None, colour: str) -> None:
    if low is not None and high is not None:
        axes.plot([low, high], [row, row], color=colour, linewidth=2)
    if value is not None:
        axes.plot(value, row, "o", color=colour)


def render_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a name in a script that the font lacks
        figure.savefig(buffer, format="png", dpi=130)
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path) -> Path:
    write_whole(path, [render_png(figure)])
    return path
