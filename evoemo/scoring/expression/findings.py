"""Commanded against expressed states: the confusion matrix, and whether the match is better than chance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoemo.negotiation import Transcript
from evoemo.stats.intervals import Interval, rate_interval, within
from evoemo.stats.significance import ALPHA, critical_t

Counts = NDArray[np.float64]  # [commanded, expressed]; the last row is for messages with no command


@dataclass(frozen=True)
class Expression:
    """Of the messages that one judge rated."""

    judge: str
    matrix: dict[str, dict[str, int]]  # by commanded, and then by expressed state
    uncommanded: dict[str, int]  # what it read in the messages of a side with no state
    match: Interval  # the share of commanded messages that show their state
    chance: float  # what that would be, if the command made no difference
    gain: Interval  # the one less the other
    unrated: int  # messages

    @property
    def messages(self) -> int:
        return sum(sum(row.values()) for row in self.matrix.values())

    @property
    def beats_chance(self) -> bool:
        return (self.gain.low or 0) > 0

    def summary(self) -> dict[str, Any]:
        return asdict(self) | {"messages": self.messages, "beats_chance": self.beats_chance}


def summarise_expression(transcripts: Iterable[Transcript], states: Sequence[str]) -> Expression | None:
    """For the first judge that rated any, since two judges' readings don't mix."""
    listings = defaultdict[str, Counter[tuple[str | None, str]]](Counter)
    judge, unrated = None, 0
    for one in transcripts:
        if one.audit and one.audit.expressed and judge in (None, one.audit.judge):
            judge, read = one.audit.judge, [(one.emotion_at(at), state) for at, state in one.audit.expressed if state]
            unrated += len(one.audit.expressed) - len(read)
            if read:
                listings[one.scenario.id].update(read)
    total = Counter[tuple[str | None, str]]()
    for counted in listings.values():
        total.update(counted)
    if judge is None or not any(commanded for commanded, _ in total):
        return None
    columns = [*map(str, dict.fromkeys([*states, *(state for _, state in total)]))]

    def table(counted: Counter[tuple[str | None, str]]) -> Counts:
        return np.array([[counted[row, column] for column in columns] for row in (*columns, None)], float)

    matches = ([told == read for told, read in counted.elements() if told] for counted in listings.values())
    whole = table(total)
    return Expression(
        judge,
        {str(row): {column: total[row, column] for column in columns} for row in states},
        {column: total[None, column] for column in columns},
        rate_interval([*filter(None, matches)]),
        _chance(whole),
        _jackknife(whole, (table(counted) for counted in listings.values())),
        unrated,
    )


def _chance(counts: Counts) -> float:
    """For each commanded message, how often the judge reads its state in messages that were not told to show it.

    So neither a judge's favourite state nor a model's own manner passes for obedience.
    """
    commanded, hits = counts[:-1].sum(axis=1), np.diag(counts[:-1])
    others = counts.sum() - commanded
    rates = np.divide(counts.sum(axis=0) - hits, others, out=np.ones(len(hits)), where=others > 0)
    return float(commanded @ rates / max(commanded.sum(), 1))


def _gain(counts: Counts) -> float:
    return float(np.trace(counts[:-1]) / max(counts[:-1].sum(), 1)) - _chance(counts)


def _jackknife(whole: Counts, listings: Iterable[Counts]) -> Interval:
    """It leaves out one listing at a time, since one listing's messages are not independent."""
    value, without = _gain(whole), np.array([_gain(whole - own) for own in listings])
    if (count := len(without)) < 2:
        return Interval(value)
    margin = critical_t(ALPHA, count - 1) * float(np.sqrt((count - 1) * without.var()))
    return within(Interval(value, value - margin, value + margin), (-1, 1))
