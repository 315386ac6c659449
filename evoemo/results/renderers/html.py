"""A document as one page that needs nothing else."""

import base64
import hashlib
import heapq
import json
import math
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

from evoemo.results.document import Browser, Code, Dialogue, Document, Line, Link, Listed, Plot, Section, Table, Text
from evoemo.results.images import image_of
from evoemo.results.renderers.renderer import FileRenderer
from evoemo.text import capital, printable

DIALOGUE_BYTES = 3_000_000  # with the plots, this keeps a report under 5 MB
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="evoemo-format" content="1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>EvoEmo report: {name}</title>
<style>{style}</style>
</head>
<body>
<header><p class="kicker">EvoEmo report · <bdi>{name}</bdi></p>{lead}</header>
<nav aria-label="Contents"><b>Contents</b><ul>{contents}</ul></nav>
<main>{sections}</main>
<script>{script}</script>
</body>
</html>
"""


def _tag(name: str, text: str, kind: str = "") -> str:
    """Nothing, without a text."""
    return text and f"<{name}{f' class={kind}' if kind else ''}>{escape(text, quote=False)}</{name}>"


def _id(name: str) -> str:
    return f' id="{escape(name)}"' if name else ""


def _anchor(section: Section) -> str:
    return section.name or "-".join(section.title.lower().split())


def _part(part: str | Code | Link) -> str:
    if isinstance(part, Link):
        address = f"#{quote(part.target[1:])}" if part.target.startswith("#") else f"{quote(part.target)}.html"
        return f'<a href="{address}">{escape(part.text)}</a>'
    return _tag("code", part.text) if isinstance(part, Code) else escape(part, quote=False)


class HtmlRenderer(FileRenderer):
    suffix = "html"

    def page(self, document: Document) -> str:
        style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("report.css", "report.js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        sections = [*filter(None, document.sections())]
        links = (_part(Link(one.title, f"#{_anchor(one)}")) for one in sections)
        return _PAGE.format(
            policy=f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'",
            name=escape(document.name),
            style=style,
            script=script,
            lead=self.draw(document.lead),
            contents="".join(f"<li>{link}</li>" for link in links),
            sections=self.draw(sections),
        )

    def section(self, section: Section, depth: int, body: str) -> str:
        if section.folded:
            return f'<details class="fold"{_id(section.name)}>{_tag("summary", section.title)}{body}</details>\n'
        name = _anchor(section) if depth == 1 else section.name
        return f"<section{_id(name)}>{_tag(f'h{depth + 1}', section.title)}{body}</section>\n"

    def text(self, text: Text) -> str:
        tag = {"verdict": "h1", "quote": "blockquote"}.get(text.style, "p")
        name = text.name or "verdict" * (text.style == "verdict")
        return f'<{tag} class="{text.style}"{_id(name)}>{"".join(map(_part, text.parts))}</{tag}>\n'

    def table(self, table: Table) -> str:
        starts = ["<td>" if table.has_figures(column) else "<td class=words>" for column in range(len(table.header))]
        header = "".join(f"<th>{escape(name)}</th>" for name in table.header)
        cells = ((escape(str(cell)).replace("=", "=<wbr>") for cell in row) for row in table.rows)
        rows = "".join(f"<tr>{''.join(map('{}{}</td>'.format, starts, row))}</tr>\n" for row in cells)
        grid = f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"
        return f'{_tag("h3", table.title)}<div class="scroll" tabindex="0">{grid}</div>\n'

    def plot(self, plot: Plot) -> str:
        source = f"data:image/png;base64,{base64.b64encode(image_of(plot, 'png')).decode()}"
        kind = escape(plot.name) + " wide" * plot.wide
        return f'<figure tabindex="0"><img class="{kind}" alt="{escape(plot.description)}" src="{source}"></figure>\n'

    def dialogue(self, dialogue: Dialogue, opening: str = "<details open>") -> str:
        facts = _tag("small", f"{dialogue.outcome} {dialogue.setting}")
        parts = [opening, f"<summary>{_tag('bdi', dialogue.title)}{facts}</summary>"]
        for index, line in enumerate(dialogue.lines):
            parts.append(line.round and f"<div class=round>{_tag('small', line.round)}")
            parts.append(f'<div class="move{" right" * (index % 2)}">{_line(line)}</div>')
            is_last_of_round = dialogue.lines[index - 1].round or (line.round and index + 1 == len(dialogue.lines))
            parts.append("</div>" if index and is_last_of_round else "")
        parts += [_tag("p", note, "note") for note in dialogue.notes]
        return "".join([*parts, _tag("small", dialogue.id), "</details>"])

    def browser(self, browser: Browser) -> str:
        kept, total = self._fitting(browser.listed())
        filters = (
            f'<label>{escape(capital(name))} <select{_id(name)} autocomplete=off><option value="">all</select></label>'
            for name in browser.filters
        )
        chosen = (
            f"This file holds {len(kept):,} of {total:,} transcripts. Apart from those that it quotes, they were "
            "chosen with no regard to their outcome. "
        )
        note = self.text(Text(chosen, Code("evoemo export"), " writes them all.", style="note")) * (len(kept) < total)
        return (
            f'{note}<div class="filters">{"".join(filters)}<span id="count" role="status"></span></div>'
            '<div id="transcripts"></div><button id="more" type="button" hidden>Show more</button>'
            f'<noscript>The transcripts need JavaScript.</noscript><template id="all">{"".join(kept)}</template>'
        )

    def _fitting(self, listed: Iterable[Listed]) -> tuple[list[str], int]:
        """As many as fit, by rank but in their own order, and how many there are in all."""
        kept, size, total, too_late = list[tuple[int, int, bytes]](), 0, 0, math.inf
        for total, one in enumerate(listed, 1):
            if one.rank < too_late:
                dialogue, tags = one.dialogue(), escape(json.dumps(one.tags()), quote=False).replace("'", "&#39;")
                drawn = self.dialogue(dialogue, f"<details{_id(f't-{dialogue.id}')} data-tags='{tags}'>")
                heapq.heappush(kept, (-one.rank, -total, encoded := printable(drawn).encode()))
                size += len(encoded)
            while size > DIALOGUE_BYTES and kept[0][0] <= 0:
                rank, _, dropped = heapq.heappop(kept)
                size, too_late = size - len(dropped), -rank
        return [drawn.decode() for *_, drawn in sorted(kept, key=lambda one: -one[1])], total


def _line(line: Line) -> str:
    state = line.state and f'<span class=emotion style="--hue:{escape(line.colour)}">{escape(line.state)}</span>'
    return "".join(
        [
            _tag("small", f"{line.speaker} · {line.terms} "),
            state,
            _tag("small", line.expressed and f" read as {line.expressed}", "expressed"),
            _tag("small", line.reasoning and f"Private: {line.reasoning}", "private"),
            _tag("p", line.message),
            *(_tag("small", flag, "flag") for flag in line.flags),
        ]
    )
