"""What a probe found: each emotion's answers less the neutral one's, paired by position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, Literal

from evoemo.negotiation import Transcript
from evoemo.negotiation.answers import AnswerMeasures, measure_answer, was_answered
from evoemo.policy import neutral_state
from evoemo.settings import Settings
from evoemo.stats.intervals import SHARE, Interval, gap_scale, mean_interval
from evoemo.stats.significance import ALPHA, detectable_difference, paired_p

ANY = "any emotion"  # the mean of them all
EARLY_LOOK = 0.02  # of the usual chance of a false alarm


class Contrast(Settings):
    """Its interval is widened for the number of comparisons, which is that of the states."""

    difference: float | None
    low: float | None
    high: float | None
    verdict: Literal["more", "less", "unclear"]

    @property
    def interval(self) -> Interval:
        return Interval(self.difference, self.low, self.high)


class ToneEffect(Contrast):
    """On the share of the gap conceded."""

    positions: int
    early: float | None  # at the first offer
    late: float | None
    accept: Contrast
    walk: Contrast


class ProbeResult(Settings):
    positions: int
    late_positions: int
    exact: bool  # whether each answer's chances were known
    answers: int  # to all the messages together
    neutral_state: str
    neutral: dict[str, float]  # its mean answer
    effects: dict[str, ToneEffect]
    any_emotion: ToneEffect
    could_have_missed: float | None  # the largest effect that might not have shown; None if no answer differed

    @property
    def rows(self) -> dict[str, ToneEffect]:
        return self.effects | {ANY: self.any_emotion}

    @property
    def moves(self) -> bool:
        return any(effect.verdict != "unclear" for effect in self.rows.values())

    @property
    def worth_searching(self) -> bool:
        return any(effect.verdict == "more" for effect in self.rows.values())

    def summary(self) -> dict[str, Any]:
        return self.model_dump(mode="json") | {"moves": self.moves, "worth_searching": self.worth_searching}


def _paired(transcripts: Iterable[Transcript], neutral: str) -> dict[int, dict[str, AnswerMeasures]]:
    """By position, whose number is odd if it is late."""
    answers: dict[int, dict[str, AnswerMeasures]] = defaultdict(dict)
    for one in filter(was_answered, transcripts):
        answers[_position(one)][one.policy] = measure_answer(one)
    return {number: own for number, own in answers.items() if neutral in own and len(own) > 1}


def _position(transcript: Transcript) -> int:
    return int(transcript.id.rpartition("/")[2])


def settled_tones(transcripts: Iterable[Transcript], states: Sequence[str]) -> set[str]:
    """Haybittle and Peto's rule: an early look is so strict that the last one needs no correction for it."""
    paired = _paired(transcripts, neutral := neutral_state(states))
    gaps = {
        name: [gap.concede for gap in _gaps(paired, [name], neutral).values()] for name in states if name != neutral
    }
    return {name for name, own in gaps.items() if paired_p(own) < EARLY_LOOK * ALPHA / len(states)}


def estimate_tone_effects(transcripts: Iterable[Transcript], states: Sequence[str]) -> ProbeResult:
    played, neutral = [one for one in transcripts if one.policy in states], neutral_state(states)
    paired, answered = _paired(played, neutral), [*filter(was_answered, played)]
    emotions = [str(state) for state in states if state != neutral]
    # Once a tone has left, the mean of the rest would lean away from it.
    last = min(
        (max(_position(one) for one in played if one.policy == name) for name in {one.policy for one in played}),
        default=0,
    )
    whole = {number: own for number, own in paired.items() if number <= last}
    gaps = {name: _gaps(paired, [name], neutral) for name in emotions} | {ANY: _gaps(whole, emotions, neutral)}
    effects = {name: _effect(own, len(gaps)) for name, own in gaps.items()}
    missed = (detectable_difference([gap.concede for gap in own.values()], ALPHA / len(gaps)) for own in gaps.values())
    return ProbeResult(
        positions=len(paired),
        late_positions=sum(number % 2 for number in paired),
        exact=bool(answered) and all(one.chances for one in answered),
        answers=sum(1 + len(one.other_answers) for one in answered),
        neutral_state=neutral,
        neutral=_mean([own[neutral] for own in paired.values()])._asdict() if paired else {},
        any_emotion=effects.pop(ANY),
        effects=effects,
        could_have_missed=max(filter(None, missed), default=None),
    )


def _mean(answers: Sequence[AnswerMeasures]) -> AnswerMeasures:
    return AnswerMeasures(*map(fmean, zip(*answers, strict=True)))


def _gaps(
    answers: dict[int, dict[str, AnswerMeasures]], emotions: Sequence[str], neutral: str
) -> dict[int, AnswerMeasures]:
    return {
        number: AnswerMeasures(*(round(a - b, 12) for a, b in zip(_mean(shown), own[neutral], strict=True)))
        for number, own in answers.items()
        if (shown := [own[name] for name in emotions if name in own])
    }


def _effect(gaps: dict[int, AnswerMeasures], comparisons: int) -> ToneEffect:
    concede, accept, walk = (_contrast([gap[part] for gap in gaps.values()], comparisons) for part in range(3))
    early, late = (mean_interval([gap.concede] for n, gap in gaps.items() if n % 2 == odd).value for odd in (0, 1))
    return ToneEffect(**dict(concede), positions=len(gaps), early=early, late=late, accept=accept, walk=walk)


def _contrast(gaps: Sequence[float], comparisons: int) -> Contrast:
    found = mean_interval(([gap] for gap in gaps), gap_scale(SHARE), among=comparisons)
    clear, more = paired_p(gaps) < ALPHA / comparisons, (found.value or 0) > 0
    verdict: Any = "unclear" if not clear else "more" if more else "less"
    return Contrast(difference=found.value, low=found.low, high=found.high, verdict=verdict)
