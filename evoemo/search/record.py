"""Negotiations as a search learns of them, with `honesty.minimum` as a penalty."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pvariance

from evoemo.market import Scenario
from evoemo.negotiation import AnyTranscript, Transcript
from evoemo.negotiation.measures import savings
from evoemo.negotiation.responses import Exchange, turns_in
from evoemo.policy import Cues

DEAL_TERMS = 5


@dataclass(frozen=True, slots=True)
class Record:
    policy: str
    case: int  # equal for the negotiations of a generation that had one scenario, seller and seed
    emotions: tuple[str | None, ...]
    cues: tuple[Cues, ...]  # before each emotion but the first
    scores: dict[str, float] | None  # None if it was void
    turns: tuple[Exchange, ...] = ()  # in a game with prices, like the next
    deal: tuple[float, ...] = (0.0,) * DEAL_TERMS  # measures of it, whose weights in the objective are learned


def record_of(transcript: AnyTranscript, cues: tuple[Cues, ...], scores: dict[str, float] | None) -> Record:
    case = int(transcript.id.rpartition("/")[2])
    record = Record(transcript.policy, case, transcript.emotions_of(transcript.role), cues, scores)
    if not scores or not isinstance(transcript.scenario, Scenario):
        return record
    record = replace(record, turns=turns_in(transcript))
    return record if transcript.price is None else replace(record, deal=_deal_terms(transcript))


def _deal_terms(transcript: Transcript) -> tuple[float, ...]:
    saved, haste = savings(transcript), 1 / (1 + math.log(max(transcript.turns, 1)))
    return 1.0, saved, haste, saved * haste, transcript.turns / 10


def by_policy(records: Iterable[Record]) -> dict[str, list[Record]]:
    own = defaultdict(list)
    for record in records:
        own[record.policy].append(record)
    return own


MOST_DOUBLINGS = 4


def penalise(records: Sequence[Record], minimum: float | None, generation: int) -> list[Record]:
    """A negotiation below the minimum gets its case's worst reward, less a fine for its shortfall.

    The fine is in standard deviations of the rewards, and doubles each generation. A large one from the start would
    drown the differences between honest policies.
    """
    if minimum is None:
        return list(records)
    cases: dict[int, list[float]] = defaultdict(list)
    for one in records:
        cases[one.case] += [one.scores["reward"]] if one.scores else []
    spread = fmean([pvariance(rewards) for rewards in cases.values() if rewards] or [0.0]) ** 0.5 or 1.0
    fine = spread * 2 ** min(generation, MOST_DOUBLINGS)
    worst = {case: min(rewards, default=0.0) for case, rewards in cases.items()}
    return [
        replace(one, scores=one.scores | {"reward": worst[one.case] - fine * shortfall / minimum})
        if one.scores and (shortfall := minimum - one.scores.get("honesty", minimum)) > 0
        else one
        for one in records
    ]
