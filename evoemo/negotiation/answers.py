"""How the other side answered the one message of a probe that showed an emotion."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from evoemo.market import present_value
from evoemo.negotiation.state import comparable_price
from evoemo.negotiation.transcript import Transcript


class AnswerMeasures(NamedTuple):
    """Where its chances are known, these are expected values. Of several draws, they are means."""

    concede: float  # the share that it gave up of the gap between the two offers; accepting is 1, and walking 0
    accept: float
    walk: float


def was_answered(transcript: Transcript) -> bool:
    return transcript.outcome != "void" and transcript.emotion_at(len(transcript.moves) - 2) is not None


def endings_of(transcript: Transcript) -> Iterator[tuple[Transcript, float]]:
    """For each answer and its chance, the negotiation as if the price that then stood had been taken."""
    drawn = transcript.moves[-1], *transcript.other_answers
    for move, chance in transcript.chances or [(one, 1 / len(drawn)) for one in drawn]:
        price = None if move.price is None else present_value(move.price, move.months, transcript.scenario.interest)
        moves = (*transcript.moves[:-1], move)
        yield replace(transcript, moves=moves, outcome="walk-away" if price is None else "deal", price=price), chance


def measure_answer(transcript: Transcript) -> AnswerMeasures:
    scenario = transcript.scenario
    before, offer = (comparable_price(scenario, move) or 0.0 for move in transcript.moves[-3:-1])
    concede = accept = walk = 0.0
    for ending, chance in endings_of(transcript):
        move = ending.moves[-1]
        price = comparable_price(scenario, move)
        share = 0.0 if price is None or before == offer else (before - price) / (before - offer)
        concede += chance * (1.0 if move.action == "accept" else min(max(share, -1.0), 1.0))
        accept += chance * (move.action == "accept")
        walk += chance * (move.action == "walk")
    return AnswerMeasures(concede, accept, walk)
