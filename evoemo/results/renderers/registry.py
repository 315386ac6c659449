"""Every kind of report, by the name that `report --format` takes."""

from evoemo.results.renderers.html import HtmlRenderer
from evoemo.results.renderers.latex import LatexRenderer
from evoemo.results.renderers.markdown import MarkdownRenderer
from evoemo.results.renderers.renderer import FileRenderer

RENDERERS: dict[str, type[FileRenderer]] = {"html": HtmlRenderer, "markdown": MarkdownRenderer, "latex": LatexRenderer}
