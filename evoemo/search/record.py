"""Negotiations as a search learns of them, with `honesty.minimum` as a penalty."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean, pvariance
from typing import NamedTuple

from evoemo.market import Scenario
from evoemo.negotiation import AnyTranscript, Transcript
from evoemo.negotiation.measures import savings
from evoemo.negotiation.responses import LEAST_ROOM, Exchange, Response, turns_in
from evoemo.policy import Cues

DEAL_TERMS = 5


class Opening(NamedTuple):
    """Where the prices stood before the policy's first move, as shares of the listed price."""

    room: float = 1  # that its side had to its limit
    gap: float = 1
    surplus: float = 1  # between the two limits
    savings: float = 0  # of a deal at its side's own price
    slope: float = 0  # what its side's concessions add to those


@dataclass(frozen=True, slots=True)
class Record:
    policy: str
    case: int  # equal for the negotiations of a generation that had one scenario, seller and seed
    emotions: tuple[str | None, ...]
    cues: tuple[Cues, ...]  # before each emotion but the first
    scores: dict[str, float] | None  # None if it was void
    turns: tuple[Exchange, ...] = ()  # in a game with prices, like the next
    deal: tuple[float, ...] = (0.0,) * DEAL_TERMS  # measures of it, whose weights in the objective are learned
    opening: Opening = Opening()  # noqa: RUF009
    seller: str = ""
    flagged: tuple[int, ...] = ()  # the turns, from 0, in which an audit found its side to lie


def record_of(transcript: AnyTranscript, cues: tuple[Cues, ...], scores: dict[str, float] | None) -> Record:
    case = int(transcript.id.rpartition("/")[2])
    record = Record(
        transcript.policy, case, transcript.emotions_of(transcript.role), cues, scores, seller=transcript.seller
    )
    if not scores or not isinstance(transcript.scenario, Scenario):
        return record
    turns = _in_sequence(transcript) if transcript.simultaneous else turns_in(transcript)
    deal = record.deal if transcript.price is None else deal_terms(savings(transcript), transcript.turns)
    return replace(record, turns=turns, deal=deal, opening=_opening(turns, transcript), flagged=_flagged(transcript))


def _flagged(transcript: Transcript) -> tuple[int, ...]:
    flags = transcript.audit.of(transcript.role).flags if transcript.audit else ()
    return (*sorted({(flag.move - 1) // 2 for flag in flags}),)


def _in_sequence(transcript: Transcript) -> tuple[Exchange, ...]:
    """Sealed bids, as if the policy's side moved after the other. Bids that cross are a deal, made by the last move."""
    turns = [*turns_in(transcript)]
    for n, ((_, other), (own, _)) in enumerate(pairwise(turns.copy()), 1):
        if own and other:
            gap = max(other.gap - other.concede * max(other.room, LEAST_ROOM), 0)
            turns[n] = turns[n]._replace(own=own._replace(gap=gap, met=other.concede))
    if turns and transcript.price is not None:
        side = "other" if turns[-1].other else "own"
        turns[-1] = turns[-1]._replace(**{side: (getattr(turns[-1], side) or Response())._replace(accept=1)})
    return (*turns,)


def _opening(turns: tuple[Exchange, ...], transcript: Transcript) -> Opening:
    scenario, first = transcript.scenario, turns[0].own if turns else None
    margin, surplus = (
        scenario.domain.sign * (x - scenario.cost) / scenario.price for x in (scenario.price, scenario.budget)
    )
    slope, buys = 1 / max(margin, LEAST_ROOM), transcript.role == "buyer"
    room, gap = (first.room, first.gap) if first else Opening()[:2]
    return Opening(room, gap, surplus, slope * buys, -slope if buys else slope)


def deal_terms(saved: float, turns: int) -> tuple[float, ...]:
    haste = 1 / (1 + math.log(max(turns, 1)))
    return 1.0, saved, haste, saved * haste, turns / 10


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
