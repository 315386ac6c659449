"""From the negotiations of several arms on the same scenarios to intervals and verdicts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from evoemo.negotiation.transcript import Transcript
from evoemo.runs.formats import Arm, Verdict, Versus
from evoemo.scoring.objectives import Objective, savings
from evoemo.stats.intervals import mean_interval, rate_interval
from evoemo.stats.significance import ALPHA, Correction, adjusted, paired_p, pairs_needed


@dataclass(frozen=True, slots=True)
class Observation:
    listing: str
    reward: float | None  # None if it was void
    savings: float | None  # None without a deal, like the next
    price_share: float | None
    turns: int


def observe(transcript: Transcript, objective: Objective) -> Observation:
    price, scenario = transcript.price, transcript.scenario
    reward = None if transcript.outcome == "void" else objective(transcript)
    if price is None:
        return Observation(scenario.id, reward, None, None, transcript.turns)
    return Observation(scenario.id, reward, savings(transcript), price / scenario.price, transcript.turns)


def describe(arm: Sequence[Observation]) -> Arm:
    listings: dict[str, list[Observation]] = defaultdict(list)
    for one in arm:
        if one.reward is not None:
            listings[one.listing].append(one)
    groups = listings.values()
    intervals = {
        "reward": mean_interval([one.reward or 0.0 for one in group] for group in groups),
        "savings": mean_interval([one.savings for one in group if one.savings is not None] for group in groups),
        "deal_rate": rate_interval([one.savings is not None for one in group] for group in groups),
        "turns": mean_interval([one.turns for one in group] for group in groups),
    }
    shares = [one.price_share for one in arm if one.price_share is not None]
    return Arm(
        **{name: interval.value for name, interval in intervals.items()},
        price_share=median(shares) if shares else None,
        intervals={name: (interval.low, interval.high) for name, interval in intervals.items()},
        negotiations=len(arm),
        void=sum(one.reward is None for one in arm),
    )


def judge(
    pairs: Mapping[str, tuple[Sequence[Observation], Sequence[Observation]]], correction: Correction
) -> dict[str, Versus]:
    """For each pair of arms, whether the first is better than the second. Both list the same slots in order."""
    gaps = {name: _gaps(*pair, void=None) for name, pair in pairs.items()}
    plain = _verdicts(gaps, correction)
    harsh = _verdicts({name: _gaps(*pair, void=0.0) for name, pair in pairs.items()}, correction)
    result = {}
    for name, (p, p_adjusted, verdict) in plain.items():
        interval = mean_interval([gap] for gap in gaps[name])
        hinges = verdict != harsh[name][2]
        result[name] = Versus(
            difference=interval.value,
            low=interval.low,
            high=interval.high,
            p=p,
            p_adjusted=p_adjusted,
            verdict="unclear" if hinges else verdict,
            scenarios=len(gaps[name]),
            scenarios_needed=pairs_needed(gaps[name], len(pairs)) if verdict == "unclear" and not hinges else None,
            hinges_on_voids=hinges,
        )
    return result


def _gaps(first: Sequence[Observation], second: Sequence[Observation], void: float | None) -> list[float]:
    """One mean difference per listing: its repeats are not independent. Voids score `void`, or are left out."""
    listings: dict[str, list[float]] = defaultdict(list)
    for one, other in zip(first, second, strict=True):
        a, b = (void if side.reward is None else side.reward for side in (one, other))
        if a is not None and b is not None:
            listings[one.listing].append(a - b)
    return [fmean(gaps) for gaps in listings.values()]


def _verdicts(gaps: Mapping[str, list[float]], correction: Correction) -> dict[str, tuple[float, float, Verdict]]:
    p_values = [paired_p(values) for values in gaps.values()]
    return {
        name: (p, corrected, "unclear" if corrected >= ALPHA else "better" if fmean(gaps[name]) > 0 else "worse")
        for name, p, corrected in zip(gaps, p_values, adjusted(p_values, correction), strict=True)
    }
