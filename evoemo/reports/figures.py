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
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evoemo.documents import write_whole
from evoemo.domain.vocabulary import Vocabulary
from evoemo.evolution.reader import RunReader
from evoemo.stats.intervals import Interval
from evoemo.text import one_line

INK = "#332288"
SERIES = (INK, "#AA4499", "#117733", "#999933", "#882255", "#44AA99")  # from Paul Tol's muted scheme
LABEL_WIDTH, MOST_LABEL = 44, 400  # characters
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE: Any = {
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "evoemo",  # the same run gives the same file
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
    figure.supxlabel(_wrap_caption(caption, figure), fontsize=8, color="#555555", x=0.01, ha="left")
    return figure


def _wrap_caption(caption: str, figure: Figure) -> str:
    return textwrap.fill(one_line(caption, 600), int(figure.get_figwidth() * 15))


def reword_figures(figures: dict[str, Figure], vocabulary: Vocabulary) -> dict[str, Figure]:
    """Puts their titles, labels and captions into a domain's words."""
    for figure in figures.values() if vocabulary.words else ():
        caption = figure.get_supxlabel()
        for text in figure.findobj(Text):
            if words := text.get_text():
                text.set_text(_wrap_caption(vocabulary(words), figure) if words == caption else vocabulary(words))
    return figures


def grid_scale(states: Sequence[str]) -> float:
    """How much larger a plot must be, to fit these states and their names in place of the seven emotions."""
    return max(len(states) / 10, 1) + max(max(map(len, states)) - 14, 0) / 60


def provenance(runs: Iterable[RunReader]) -> str:
    return " ".join(dict.fromkeys(run.experiment.describe_sides(run.setup.source) for run in runs))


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


def render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.set_dpi(130)
    with warnings.catch_warnings(action="ignore"):  # a name in a script that the font lacks
        if kind in _UNDATED:
            figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
        else:
            FigureCanvasAgg(figure).print_png(buffer)  # `savefig` would draw it twice
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path) -> Path:
    write_whole(path, [render(figure, path.suffix[1:])])
    return path
