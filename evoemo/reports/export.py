"""Negotiations for spreadsheets, and transcripts as chats."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from evoemo.documents import write_whole
from evoemo.negotiation.transcript import Transcript
from evoemo.runs.experiment import Experiment
from evoemo.runs.run import Records
from evoemo.runs.verdicts import observe
from evoemo.scoring.objectives import load_objective
from evoemo.text import one_line

COLUMNS = (
    *("part", "id", "policy", "seller", "scenario", "title", "category", "listed", "cost", "target", "budget"),
    *("outcome", "price", "turns", "savings", "reward", "emotions", "void_reason", "format"),
)


def write_exports(run: Records, folder: Path) -> list[Path]:
    chats = folder / "transcripts.jsonl"
    lines = (json.dumps(_chat(part, one)).encode() + b"\n" for part, _, played in _parts(run) for one in played)
    write_whole(chats, lines)
    return [write_csv(folder / "negotiations.csv", COLUMNS, _rows(run)), chats]


def _parts(run: Records) -> Iterator[tuple[str, Experiment, Iterator[Transcript]]]:
    yield "search", run.experiment, run.searched()
    for look in run.looks:
        yield f"{look.kind} {look.number}", run.plans[look.number].experiment, run.compared(look)


def _rows(run: Records) -> Iterator[Sequence[object]]:
    for part, experiment, played in _parts(run):
        objective = load_objective(experiment.objective)
        for one in played:
            scenario, seen = one.scenario, observe(one, objective)
            yield (
                *(part, one.id, one.policy, one.seller, scenario.id, scenario.title, scenario.category),
                *(scenario.price, scenario.cost, scenario.target, scenario.budget),
                *(one.outcome, one.price, one.turns, seen.savings, seen.reward),
                *(" ".join(filter(None, one.emotions)), one.void_reason, 1),
            )


def _chat(part: str, one: Transcript) -> dict[str, Any]:
    """The buyer is the assistant, and the seller the user."""
    messages = [
        {"role": "assistant" if index % 2 else "user", "content": move.message} for index, move in enumerate(one.moves)
    ]
    return {
        "format": 1,
        **{"part": part, "id": one.id, "policy": one.policy, "seller": one.seller, "title": one.scenario.title},
        **{"outcome": one.outcome, "price": one.price, "emotions": one.emotions, "messages": messages},
        "moves": [{"action": move.action, "price": move.price} for move in one.moves],
    }


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    def line(row: Sequence[object]) -> bytes:
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow([_inert(c) if isinstance(c, str) else c for c in row])
        return text.getvalue().encode()

    write_whole(path, map(line, chain([header], rows)))
    return path


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts with one of these signs, and some split cells at semicolons."""
    parts = one_line(cell).split(";")
    signs = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(signs) else part for part in parts)
