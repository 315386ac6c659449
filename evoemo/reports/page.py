"""One HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from evoemo.documents import write_whole
from evoemo.policy import COLOURS
from evoemo.reports import words
from evoemo.reports.figures import render
from evoemo.stats.notation import format_number
from evoemo.text import printable, spend

_ASSETS = Path(__file__).parent / "assets"


def write_page(folder: Path, template: str, figures: Mapping[str, Figure], **values: object) -> Path:
    script = (_ASSETS / "transcripts.js").read_text(encoding="utf-8")
    environment = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"words": words, "number": format_number, "spend": spend, "colours": COLOURS}
    page = environment.get_template(template).render(
        images={name: base64.b64encode(render(figure, "png")).decode() for name, figure in figures.items()},
        contents=[],  # each section adds itself
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    write_whole(path := folder / "report.html", [printable(page).encode()])
    return path
