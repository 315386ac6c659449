"""A probe as a search's first evidence.

Its negotiations end after one answer. Each is scored as if the price that then stood had been taken, and tells of that
answer alone: its earlier moves were frozen, and its own side's price was held.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evoemo.negotiation import Transcript
from evoemo.negotiation.answers import endings_of, was_answered
from evoemo.negotiation.responses import Exchange, Response
from evoemo.policy import baselines, neutral_state
from evoemo.scoring.scorer import Scorer
from evoemo.search.learning.evidence import Evidence
from evoemo.search.record import Record, record_of


def probe_evidence(transcripts: Iterable[Transcript], scorer: Scorer, states: tuple[str, ...]) -> Evidence:
    records = [_expected_record(one, scorer, neutral_state(states)) for one in transcripts if was_answered(one)]
    return Evidence(states=states).add([*baselines(states).values()], records)


def _expected_record(transcript: Transcript, scorer: Scorer, neutral: str) -> Record:
    endings, chances = zip(*endings_of(transcript), strict=True)
    records = [record_of(one, *scorer.for_search(one)) for one in endings]
    rows = [((one.scores or {})["reward"], *one.deal, *(one.turns[-1].other or ())) for one in records]
    (reward, *rest), first = np.average(rows, axis=0, weights=chances).tolist(), records[0]
    deal, answer = rest[: len(first.deal)], Response(*rest[len(first.deal) :])
    return replace(
        first,
        emotions=tuple(emotion or neutral for emotion in first.emotions),
        scores={"reward": reward},
        turns=(*[Exchange(None, None)] * (len(first.turns) - 1), Exchange(None, answer)),
        deal=(*deal,),
    )
