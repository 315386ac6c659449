"""The paper's table of pairings by baselines, in LaTeX."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from evoemo.documents import write_whole
from evoemo.domain.vocabulary import Vocabulary
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.reports import words
from evoemo.reports.readers import Readable, vocabulary_of
from evoemo.reports.sweeps import words as sweep_words
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_span
from evoemo.studies.cells import Figures
from evoemo.studies.sweep_reader import SweepReader
from evoemo.text import one_line
from evoemo.training.reader import AnyReader

Rows = Mapping[str, Mapping[str, Figures]]  # by pairing and arm
MOST_ROWS = 14  # of one table, which must fit a page
MOST_ARMS = 12
MOST_LABEL, MOST_CAPTION = 300, 900  # characters
TITLES = {
    "savings": "The buyer's savings, in percent of the room to haggle, over deals",
    "discount": "Percent off the listed price, over deals",
    "deal_rate": "Deal rate, in percent",
    "turns": "Turns of a negotiation",
    "reward": "Reward",
    "flagged": "Percent of negotiations that the code checks flag for a false or unsupported claim",
}
_HEAD = "% EvoEmo tables, format 1. They need the packages booktabs and graphicx.\n"
_DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
%s
\end{document}
"""
_TABLE = r"""\begin{table*}[tp]
\centering\small
\caption{%(caption)s}
\label{tab:evoemo-%(label)s}
\sbox0{\begin{tabular}{l%(columns)s}
\toprule
%(header)s \\
\midrule
%(rows)s \\
\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi
\end{table*}
"""
# Only what every LaTeX can set with no package, under any font encoding.
_SIGNS = {sign: rf"\{sign}" for sign in "#$%&_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"}
_NAMED = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
_NAMED |= {"|": "textbar", "€": "texteuro", "£": "pounds", "×": "texttimes", "…": "dots"}
_NAMED |= {"ß": "ss", "æ": "ae", "Æ": "AE", "ø": "o", "Ø": "O", "œ": "oe", "ł": "l", "Ł": "L"}
_SIGNS |= {sign: rf"\{name}{{}}" for sign, name in _NAMED.items()}
_SIGNS |= {'"': "''", "“": "``", "”": "''", "’": "'", "–": "--", "—": "---", "−": "$-$"}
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


def write_latex(result: Readable, folder: Path) -> list[Path]:
    """The tables for `\\input`, and the same as a whole document."""
    tables = [
        *_tables(*(_of_sweep(result) if isinstance(result, SweepReader) else _of_run(result)), vocabulary_of(result))
    ]
    pages = "\\clearpage\n".join("".join(page) for page in _chunks(tables, 6))
    files = {folder / "table.tex": "\n".join(tables), folder / "table-standalone.tex": _DOCUMENT % pages}
    for path, text in files.items():
        write_whole(path, [(_HEAD + text).encode("ascii")])
    return [*files]


def _of_sweep(sweep: SweepReader) -> tuple[Rows, Sequence[str], str]:
    sweep.require_results()
    counts = " or ".join(map(str, sorted({len(cell.runs) for cell in sweep.cells})))
    caption = f"Sweep {sweep.name}. Seeds in each cell: {counts}. {sweep_words.intervals_note(sweep)}"
    return {cell.label: cell.arms for cell in sweep.cells}, sweep_words.metrics_of(sweep), caption


def _of_run(run: AnyReader) -> tuple[Rows, Sequence[str], str]:
    if not isinstance(run, RunReader):
        raise InputError(
            f"{run.folder.path} trained weights, and has no baselines to put in a table. Use --format csv."
        )
    if not (comparison := run.main_comparison):
        raise InputError(f"{run.folder.path} has no held-out result yet. Run `evoemo compare {run.folder.path}`.")
    rows = {
        f"{comparison.buyer} with {', '.join(comparison.sellers)}": {n: a.figures() for n, a in comparison.arms.items()}
    }
    across = f"with 95% intervals across {run.game.words.scenario}s"
    caption = f"Run {run.setup.name}, {across}. {words.describe_setting(comparison)}"
    if comparison.differs:  # first, since a long caption is cut
        caption = f"Comparison {comparison.number}, under other conditions. {caption}"
    return rows, [*TITLES] if run.game.has_prices else ["reward"], caption


def _tables(rows: Rows, metrics: Sequence[str], caption: str, reword: Vocabulary) -> Iterator[str]:
    # The baselines come first, as in the paper.
    arms = sorted(dict.fromkeys(arm for row in rows.values() for arm in row), key=lambda arm: arm == "evolved")
    parts = [(some, labels) for some in _chunks(arms, MOST_ARMS) for labels in _chunks([*rows], MOST_ROWS)]
    for metric in (metric for metric in TITLES if metric in metrics):
        for number, (some, labels) in enumerate(parts, 1):
            part = f", part {number} of {len(parts)}" * (len(parts) > 1)
            lines = (
                " & ".join([_label(label, 28), *(_entry(metric, rows[label].get(arm, {}).get(metric)) for arm in some)])
                for label in labels
            )
            yield _TABLE % {
                "caption": escape(one_line(reword(f"{TITLES[metric]}{part}. {caption}"), MOST_CAPTION)),
                "label": metric.replace("_", "-") + f"-{number}" * (number > 1),
                "columns": "c" * len(some),
                "header": " & ".join(["", *(_label(arm, 12) for arm in some)]),
                "rows": " \\\\ \\addlinespace\n".join(lines),
            }


def _chunks(items: Sequence[str], size: int) -> list[Sequence[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _label(text: str, width: int) -> str:
    """One of more than `width` characters is wrapped, in about three lines."""
    if len(text := one_line(text, MOST_LABEL)) <= width:
        return escape(text)
    width = max(width, len(text) // 3, *map(len, text.split()))
    return rf"\parbox{{{0.52 * width:.1f}em}}{{\raggedright {escape(text)}}}"


def _entry(metric: str, figure: Interval | None) -> str:
    if not figure or figure.value is None:
        return "n/a"
    form = words.FORMS.get(metric, "z.0%")
    value, ends = format(figure.value, form), format_span(figure.low, figure.high, form)
    text = rf"{value}\\\scriptsize({ends})".replace("%", "")
    text = text.replace("-", "$-$") if "-" in text else text.replace(" to ", "--")
    return rf"\begin{{tabular}}{{@{{}}c@{{}}}}{text}\end{{tabular}}"
