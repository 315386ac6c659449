"""Which of a study's conversations its search learns from."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from evoemo.search.learning.change import cases_before_change
from evoemo.search.learning.evidence import MOST_KEPT, Evidence
from evoemo.search.learning.unpaired import BLOCK, ConversationRecord, unpaired_evidence
from evoemo.workflows.live.database import Database

SETTLED = 0.8  # of a block, before it counts. Its first reports alone could all be deals, or all failures.
USUAL_DELAY, OVERDUE = 0.9, 2  # a quantile of the delays, and how many times that a reward is waited for
_LATEST = (
    'SELECT number, policy, "group", listed_price, reward, begun_meanwhile FROM conversations '
    "WHERE policy IS NOT NULL AND +phase IN (SELECT number FROM phases WHERE kind = 'learning') "
    "ORDER BY number DESC LIMIT ?"
)


def prior_of(database: Database) -> Evidence:
    found = database.row("SELECT evidence FROM prior")
    return database.parse(Evidence, found) if found else Evidence(states=(*database.settings().states,))


def current_evidence(database: Database) -> tuple[Evidence, int | None]:
    """With the number of the first conversation since the other side's likes changed, if they have."""
    numbers, conversations = _settled(database)
    if not conversations:
        return prior_of(database), None
    policies, no_deal = (
        [*map(database.policy, sorted({one.policy for one in conversations}))],
        database.settings().no_deal,
    )
    own = unpaired_evidence(conversations, policies, no_deal)
    if not (dropped := cases_before_change(own)):
        return prior_of(database).followed_by(own.batches), None
    blocks = [one.block for one in conversations]
    first = blocks.index(sorted({*blocks})[dropped])
    return unpaired_evidence(conversations[first:], policies, no_deal), numbers[first]


def _settled(database: Database) -> tuple[list[int], list[ConversationRecord]]:
    """An overdue conversation counts as one without a deal, until its reward comes.

    A delay is measured in the conversations that began meanwhile, so it needs no clock.
    """
    with database.reading():
        rows, newest = database.rows(_LATEST, MOST_KEPT)[::-1], database.last("conversations")
        if not (delays := [row[-1] for row in rows if row[-1] is not None]):
            return [], []
        turns = _turns(database, rows[0][0], rows[-1][0])
    overdue, numbers, conversations = newest - OVERDUE * np.quantile(delays, USUAL_DELAY), [], []
    buys = database.settings().role == "buyer"
    for block, start in enumerate(range(0, len(rows), BLOCK)):
        begun = rows[start : start + BLOCK]
        settled = [row for row in begun if row[4] is not None or row[0] < overdue]
        for number, policy, group, listed, reward, _ in settled if len(settled) >= SETTLED * len(begun) else ():
            one = _conversation(turns[number], listed, buys)
            conversations.append(replace(one, reward=reward, group=group or "", policy=policy, block=block))
            numbers.append(number)
    return numbers, conversations


def _turns(database: Database, first: int, last: int) -> dict[int, list[Any]]:
    turns = defaultdict(list)
    for number, *turn in database.rows(
        "SELECT conversation, emotion, seller_price, buyer_price FROM turns "
        "WHERE conversation BETWEEN ? AND ? AND emotion IS NOT NULL ORDER BY conversation, turn",
        *(first, last),
    ):
        turns[number].append(turn)
    return turns


def _conversation(turns: list[Any], listed: float | None, buys: bool) -> ConversationRecord:
    """A turn's row has the prices that stood before it."""
    emotions, asks, bids = zip(*turns, strict=True)
    theirs, own = ((listed, *asks[1:]), bids) if buys else (bids, asks)
    return ConversationRecord(emotions, theirs, (*own[1:], None), None)
