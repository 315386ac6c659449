"""A document as LaTeX that needs only booktabs and graphicx, with its plots as PDF files beside it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeVar

from evoemo.results.document import Document, Plot, Section, Stacked, Table, Text
from evoemo.results.images import save_plot
from evoemo.results.renderers.renderer import FileRenderer
from evoemo.text import one_line

T = TypeVar("T")
MOST_ROWS = 14  # of one table, which must fit a page
MOST_COLUMNS = 12
MOST_LABEL, MOST_CAPTION = 300, 900  # characters
HEAD = "% EvoEmo, format 1. It needs the packages booktabs and graphicx.\n"
DOCUMENT = r"""\documentclass{article}
\sloppy
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\begin{document}
%s
\end{document}
"""
_GRID = r"""\sbox0{\begin{tabular}{%(columns)s}
\toprule
%(header)s \\
\midrule
%(rows)s \\
\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi
"""
_FLOAT = "\\begin{table*}[tp]\n\\centering\\small\n\\caption{%s}\n\\label{tab:evoemo-%s}\n%s\\end{table*}\n\n"
_FORMS = {"verdict": r"{\large\bfseries %s\par}", "alarm": r"\textbf{%s}", "note": r"{\small %s\par}"}
_FORMS |= {"quote": r"\begin{quote}%s\end{quote}"}
# Only what every LaTeX can set with no package, under any font encoding.
_SIGNS = {sign: rf"\{sign}" for sign in "#$%&_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"}
_NAMED = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
_NAMED |= {"|": "textbar", "€": "texteuro", "£": "pounds", "×": "texttimes", "…": "dots"}
_NAMED |= {"ß": "ss", "æ": "ae", "Æ": "AE", "ø": "o", "Ø": "O", "œ": "oe", "ł": "l", "Ł": "L"}
_SIGNS |= {sign: rf"\{name}{{}}" for sign, name in _NAMED.items()}
_SIGNS |= {'"': "''", "“": "``", "”": "''", "’": "'", "–": "--", "—": "---", "−": "$-$"}
_SIGNS |= {"→": r"$\rightarrow$", "±": r"$\pm$", "≈": r"$\approx$", "÷": r"$\div$", "·": r"$\cdot$"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escape(text: str) -> str:
    """A character that plain LaTeX lacks is written as its code point, so that two names never become one."""
    apart = re.sub("-(?=-)", "-\0", unicodedata.normalize("NFC", one_line(text)))  # two hyphens would make a dash
    return "".join(map(_escape_one, apart)).replace("\0", "{}")


def _escape_one(sign: str) -> str:
    if sign in _SIGNS or sign.isascii():
        return _SIGNS.get(sign, sign)
    letter, *marks = [*unicodedata.normalize("NFD", sign)]
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(sign):04X})"


def _label(text: str, width: int) -> str:
    """One of more than `width` characters is wrapped, in about three lines if they fit a page."""
    if len(text := one_line(text, MOST_LABEL)) <= width:
        return escape(text)
    width = max(width, min(len(text) // 3, 70), *map(len, text.split()))
    return rf"\parbox[t]{{{0.55 * width:.1f}em}}{{\raggedright {escape(text)}\strut}}"


class LatexRenderer(FileRenderer):
    suffix = "tex"

    def page(self, document: Document) -> str:
        title = Section(f"EvoEmo report: {document.name}", *document.lead)
        return HEAD + DOCUMENT % self.draw([title, *document.sections()])

    def section(self, section: Section, depth: int, body: str) -> str:
        return f"\\{'sub' * min(depth - 1, 2)}section*{{{escape(section.title)}}}\n{body}"

    def text(self, text: Text) -> str:
        return _FORMS.get(text.style, "%s") % escape(str(text)) + "\n\n"

    def table(self, table: Table) -> str:
        return "".join(self.parts_of(table))

    def parts_of(self, table: Table) -> Iterator[str]:
        """Each fits a page. A table with a label floats, as a paper's do."""
        columns, rows = chunks(range(1, len(table.header)), MOST_COLUMNS), chunks(table.rows, MOST_ROWS)
        for number, (some, part) in enumerate(product(columns, rows), 1):
            lines = (" & ".join(_cell(row[column]) for column in (0, *some)) for row in part)
            grid = _GRID % {
                "columns": "l" + "".join("c" if table.has_figures(column) else "l" for column in some),
                "header": " & ".join(_label(table.header[column], 12) for column in (0, *some)),
                "rows": " \\\\ \\addlinespace\n".join(lines),
            }
            which = f"Part {number} of {count}. " if table.title and (count := len(columns) * len(rows)) > 1 else ""
            title = escape(one_line(which + table.title, MOST_CAPTION))
            if table.label:
                yield _FLOAT % (title, table.label + f"-{number}" * (number > 1), grid)
            else:
                yield f"\\textbf{{{title}}}\\par\\nopagebreak\n" * bool(title) + f"{{\\small\n{grid}}}\n\n"

    def plot(self, plot: Plot) -> str:
        size = f"width={1 if plot.wide else 0.75}\\linewidth,height=0.85\\textheight,keepaspectratio"
        return f"\\includegraphics[{size}]{{{save_plot(plot, self.folder, 'pdf').name}}}\n\n"


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _cell(cell: object) -> str:
    if not isinstance(cell, Stacked):
        return _label(str(cell), 28)
    return rf"\begin{{tabular}}{{@{{}}c@{{}}}}{escape(cell.figure)}\\\scriptsize({escape(cell.below)})\end{{tabular}}"
