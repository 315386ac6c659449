"""One HTML file that needs nothing else."""

import base64
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from evoemo.documents import write_whole
from evoemo.domain.vocabulary import Vocabulary
from evoemo.reports import words
from evoemo.reports.figures import render
from evoemo.stats.notation import format_number
from evoemo.storage.derived import REPORT
from evoemo.text import printable, spend

_ASSETS = Path(__file__).parent / "assets"
# Every other < in a page is escaped.
_MARKUP = re.compile(r"(<script.*?</script>|<style.*?</style>|<code>.*?</code>|<bdi>.*?</bdi>|<[^>]*>)", re.DOTALL)
_ALT = re.compile(r'(?<= alt=")[^"]*')


def write_page(
    folder: Path, template: str, figures: Mapping[str, Figure], vocabulary: Vocabulary, **values: object
) -> Path:
    script = (_ASSETS / "transcripts.js").read_text(encoding="utf-8")
    environment = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"words": words, "number": format_number, "spend": spend}
    page = environment.get_template(template).render(
        images={name: base64.b64encode(render(figure, "png")).decode() for name, figure in figures.items()},
        contents=[],  # each section adds itself
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    write_whole(path := folder / REPORT, [printable(_reword(page, vocabulary)).encode()])
    return path


def _reword(page: str, vocabulary: Vocabulary) -> str:
    """Its text, and that of its pictures. What a listing or a model wrote stands in <bdi>, or in the script's data."""
    if not vocabulary.words:
        return page
    parts = _MARKUP.split(page)
    parts[::2] = map(vocabulary, parts[::2])
    parts[1::2] = (_ALT.sub(lambda alt: vocabulary(alt[0]), tag) if tag[:4] == "<img" else tag for tag in parts[1::2])
    return "".join(parts)
