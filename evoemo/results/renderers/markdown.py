"""A document as GitHub's Markdown, with its plots as PNG files beside it."""

import re
from urllib.parse import quote

from evoemo.results.document import Code, Document, Link, Plot, Section, Table, Text
from evoemo.results.images import save_plot
from evoemo.results.renderers.renderer import FileRenderer
from evoemo.text import one_line, printable

# What would start markup, a table's cell, a formula, a mention or a link. An underscore within a word starts nothing.
_SPECIAL = re.compile(
    r"[\\`*\[\]>|#&~$@]|<(?!\d)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    r"|(?:^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)])(?!\d)",  # a list, or a rule
    re.IGNORECASE,
)


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", printable(text)))


def _part(part: str | Code | Link) -> str:
    if isinstance(part, Code) and "`" not in part.text:
        return f"`{one_line(part.text)}`"
    if isinstance(part, Link) and not part.target.startswith("#"):
        return f"[{_escape(part.text)}]({quote(part.target)}.md)"
    return _escape(str(Text(part)))


class MarkdownRenderer(FileRenderer):
    suffix = "md"

    def page(self, document: Document) -> str:
        head = f"<!-- EvoEmo report, format 1 -->\n# EvoEmo report: {_escape(document.name)}\n\n"
        return (head + self.draw([*document.lead, *document.sections()])).rstrip() + "\n"

    def section(self, section: Section, depth: int, body: str) -> str:
        return f"{'#' * (depth + 1)} {_escape(section.title)}\n\n{body}"

    def text(self, text: Text) -> str:
        words = "".join(map(_part, text.parts)).strip()
        forms = {"verdict": "**{}**", "alarm": "**{}**", "quote": "> {}"}
        return forms.get(text.style, "{}").format(words) + "\n\n"

    def table(self, table: Table) -> str:
        header, *rows = ([_escape(str(cell)) for cell in row] for row in (table.header, *table.rows))
        rules = ["--:" if table.has_figures(column) else "---" for column in range(len(header))]
        lines = (f"| {' | '.join(cells)} |\n" for cells in (header, rules, *rows))
        return f"**{_escape(table.title)}**\n\n" * bool(table.title) + "".join(lines) + "\n"

    def plot(self, plot: Plot) -> str:
        return f"![{_escape(plot.description)}]({quote(save_plot(plot, self.folder, 'png').name)})\n\n"
