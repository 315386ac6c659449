"""A plot as a picture. Only drawing one imports matplotlib, which takes longer than most commands do."""

import io
import warnings
from pathlib import Path
from typing import Any

from evoemo.documents import write_whole
from evoemo.results.document import Plot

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


def image_of(plot: Plot, kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    buffer = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # a name in a script that the font lacks
        (figure := plot.draw()).set_dpi(130)
        if kind in _UNDATED:
            figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
        else:
            FigureCanvasAgg(figure).print_png(buffer)  # `savefig` would draw it twice
    return buffer.getvalue()


def save_plot(plot: Plot, folder: Path, kind: str) -> Path:
    write_whole(path := folder / f"{plot.name}.{kind}", [image_of(plot, kind)])
    return path
