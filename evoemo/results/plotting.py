"""What all plots share: colours, captions, intervals and grids."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evoemo.stats.intervals import Interval
from evoemo.text import one_line

INK = "#332288"
SERIES = (INK, "#AA4499", "#117733", "#999933", "#882255", "#44AA99")  # from Paul Tol's muted scheme
LABEL_WIDTH, MOST_LABEL = 44, 400  # characters


def new_figure(caption: str, size: tuple[float, float] = (7, 4.4)) -> Figure:
    figure = Figure(figsize=size, layout="constrained")
    figure.supxlabel(
        textwrap.fill(one_line(caption, 600), int(size[0] * 15)), fontsize=8, color="#555555", x=0.01, ha="left"
    )
    return figure


def grid_scale(states: Sequence[str]) -> float:
    """How much larger a plot must be, to fit these states and their names in place of the seven emotions."""
    return max(len(states) / 10, 1) + max(max(map(len, states)) - 14, 0) / 60


def wrap_label(label: str) -> str:
    """Names that differ only at their ends must not be cut."""
    return textwrap.fill(one_line(label, MOST_LABEL), LABEL_WIDTH)


def lines_of(labels: Iterable[str]) -> int:
    """Those of the tallest."""
    return 1 + max((label.count("\n") for label in labels), default=0)


def as_percent(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 6):zg}%"))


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
    if len(known) == 1:  # its band has no width
        axes.vlines([*known], ends[0], ends[1], color=colour, alpha=0.3, linewidth=6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def label_grid(
    axes: Axes,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Iterable[tuple[str, bool]],
    size: int = 8,
    slanted: bool = True,
) -> None:
    """`cells` has each one's text and whether it is boxed, row by row."""
    for place, (text, boxed) in enumerate(cells):
        row, column = divmod(place, len(columns))
        box = {"facecolor": "none", "pad": 3} if boxed else None
        axes.text(column, row, text, ha="center", va="center", fontsize=size, bbox=box)
    axes.set_xticks(range(len(columns)), columns, rotation=35 * slanted, ha="right" if slanted else "center")
    axes.set_yticks(range(len(rows)), rows)
    axes.spines[:].set_visible(False)


def mark_zero(axes: Axes) -> None:
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.locator_params(axis="x", nbins=4)
