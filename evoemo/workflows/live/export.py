"""A live study as files, with the chance of every choice, for an analysis of one's own."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from evoemo.documents import write_whole
from evoemo.spreadsheets import csv_lines
from evoemo.workflows.live.database import Database

_CONVERSATION = ("id", "group", "phase", "arm", "control_chance", "policy", "policy_chance", "listed_price", "reward")
_TURN = ("turn", "emotion", "chance", "seller_price", "buyer_price", "message")
AT_ONCE = 10_000  # conversations


def export_study(database: Database, folder: Path) -> list[Path]:
    table, turns = folder / "negotiations.csv", folder / "transcripts.jsonl"
    with database.reading():
        write_whole(table, csv_lines((*_CONVERSATION, "began", "reported"), _conversations(database)))
        write_whole(turns, _turns(database))
    return [table, turns]


def _pages(database: Database, query: str) -> Iterator[tuple[object, ...]]:
    for start in range(0, database.last("conversations"), AT_ONCE):
        yield from database.rows(query, start + 1, start + AT_ONCE)


def _conversations(database: Database) -> Iterator[list[object]]:
    for *row, began, reported in _pages(
        database,
        "SELECT id, \"group\", phase, iif(policy IS NULL, 'control', 'study'), control_chance, policy, policy_chance, "
        "listed_price, reward, began, reported FROM conversations WHERE number BETWEEN ? AND ? ORDER BY number",
    ):
        yield [
            *row,
            *(
                datetime.fromtimestamp(at, UTC).isoformat() if isinstance(at, float) else None
                for at in (began, reported)
            ),
        ]


def _turns(database: Database) -> Iterator[bytes]:
    query = (
        f"SELECT id, {', '.join(_TURN)} FROM conversations JOIN turns ON conversation = number "
        "WHERE number BETWEEN ? AND ? ORDER BY number, turn"
    )
    for name, rows in groupby(_pages(database, query), itemgetter(0)):
        yield (
            json.dumps({"id": name, "turns": [dict(zip(_TURN, row[1:], strict=True)) for row in rows]}).encode() + b"\n"
        )
