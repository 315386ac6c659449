"""From the negotiations of several arms on the same scenarios to intervals and verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import get_args

from evoemo.comparison.formats import Arm, Comparison, Source, Tradeoff, Verdict, Versus
from evoemo.experiment.schema import Experiment
from evoemo.games.game import Scores
from evoemo.games.registry import GAMES, game_of
from evoemo.negotiation import AnyTranscript, Transcript
from evoemo.negotiation.measures import discount_of, savings
from evoemo.policy import Role
from evoemo.scoring.objectives import is_own, load_objective, worth_of_speed
from evoemo.scoring.scorer import RATES, Scorer
from evoemo.stats.intervals import (
    SHARE,
    UNBOUNDED,
    Interval,
    Scale,
    bounded_mean,
    gap_scale,
    mean_interval,
    rate_interval,
)
from evoemo.stats.significance import ALPHA, Correction, adjust_p, paired_p, pairs_needed


@dataclass(frozen=True, slots=True)
class Observation:
    listing: str
    scores: Scores | None  # None if it was void
    savings: float | None  # None without a deal, like the next
    price_share: float | None
    turns: int
    deal: bool = False
    discount: float | None = None

    def score(self, name: str = "reward") -> float | None:
        return self.scores.get(name) if self.scores else None


def observe(transcript: AnyTranscript, scorer: Scorer) -> Observation:
    price, listing, scores = transcript.price, transcript.scenario.id, scorer(transcript)
    if price is None:
        return Observation(listing, scores, None, None, transcript.turns, transcript.outcome == "deal")
    share, discount = price / transcript.item.price, discount_of(transcript)
    return Observation(listing, scores, savings(transcript), share, transcript.turns, True, discount)


def mean_scores(arm: Iterable[Observation], scales: Mapping[str, Scale]) -> dict[str, Interval]:
    """Each score's mean, over the negotiations that have it."""
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for one in arm:
        for name, value in (one.scores or {}).items():
            values[name][one.listing].append(value)
    return {
        name: rate_interval(by.values())
        if name in RATES
        else bounded_mean(by.values(), scales.get(name, UNBOUNDED), skewed=True)
        for name, by in values.items()
    }


def summarise_arm(
    arm: Sequence[Observation],
    vanilla: Sequence[Observation],
    scales: Mapping[str, Scale],
    flagged: Interval | None = None,
) -> Arm:
    listings: dict[str, list[Observation]] = defaultdict(list)
    for one in arm:
        if one.scores:
            listings[one.listing].append(one)
    groups, measures = listings.values(), mean_scores(arm, scales)
    deals = [[one for one in group if one.price_share is not None] for group in groups]
    intervals = {
        "reward": measures.pop("reward", Interval(None)),
        "savings": bounded_mean(([one.savings or 0 for one in group] for group in deals), SHARE),
        "deal_rate": rate_interval([one.deal for one in group] for group in groups),
        "turns": bounded_mean(([one.turns for one in group] for group in groups), scales.get("turns", UNBOUNDED)),
    }
    shares = [one.price_share for one in arm if one.price_share is not None]
    return Arm(
        **{name: interval.value for name, interval in intervals.items()},
        price_share=median(shares) if shares else None,
        intervals={name: (interval.low, interval.high) for name, interval in intervals.items()},
        gain=paired_difference(arm, vanilla, "reward", scales["reward"]),
        discount=bounded_mean(([one.discount or 0 for one in group] for group in deals), SHARE),
        flagged=flagged,
        measures=measures,
        negotiations=len(arm),
        void=sum(one.scores is None for one in arm),
    )


def paired_difference(
    first: Sequence[Observation],
    second: Sequence[Observation],
    score: str = "reward",
    scale: Scale = UNBOUNDED,
) -> Interval:
    """The first arm minus the second. `scale` is that of the score."""
    gaps = listing_differences(first, second, None, score)
    return mean_interval(([gap] for gap in gaps), gap_scale(scale), skewed=True)


def measure_tradeoff(
    arms: Mapping[str, Sequence[Observation]], before: str, after: str, role: Role, scales: Mapping[str, Scale]
) -> Tradeoff:
    scores = ("reward", f"{role}_honesty")
    reward, honesty = (paired_difference(arms[after], arms[before], score, scales[score]) for score in scores)
    return Tradeoff(before=before, after=after, reward=reward, honesty=honesty)


def compare_pairs(
    pairs: Mapping[str, tuple[Sequence[Observation], Sequence[Observation]]],
    correction: Correction,
    alpha: float = ALPHA,
    scale: Scale = UNBOUNDED,
) -> dict[str, Versus]:
    """For each pair of arms, whether the first is better than the second. Both list the same cases in order."""
    gaps = {name: listing_differences(*pair, void=None) for name, pair in pairs.items()}
    plain = _verdicts(gaps, correction, alpha)
    harsh = _verdicts({name: listing_differences(*pair, void=0.0) for name, pair in pairs.items()}, correction, alpha)
    result = {}
    for name, (p, p_adjusted, verdict) in plain.items():
        interval = paired_difference(*pairs[name], "reward", scale)
        hinges = verdict != harsh[name][2]
        result[name] = Versus(
            difference=interval.value,
            low=interval.low,
            high=interval.high,
            p=p,
            p_adjusted=p_adjusted,
            verdict="unclear" if hinges else verdict,
            scenarios=len(gaps[name]),
            scenarios_needed=pairs_needed(gaps[name], len(pairs), alpha)
            if verdict == "unclear" and not hinges
            else None,
            hinges_on_voids=hinges,
        )
    return result


def compare_gaps(gaps: Mapping[str, list[float]], correction: Correction, scale: Scale) -> dict[str, Versus]:
    """From independent differences, such as those of several seeds."""
    found = {}
    for name, (p, p_adjusted, verdict) in _verdicts(gaps, correction, ALPHA).items():
        mean = mean_interval(([gap] for gap in gaps[name]), gap_scale(scale))
        ends = {"difference": mean.value, "low": mean.low, "high": mean.high}
        found[name] = Versus(p=p, p_adjusted=p_adjusted, verdict=verdict, scenarios=len(gaps[name]), **ends)
    return found


def listing_differences(
    first: Sequence[Observation], second: Sequence[Observation], void: float | None, score: str = "reward"
) -> list[float]:
    """One mean difference per listing: its repeats are not independent. Voids score `void`, or are left out."""
    listings: dict[str, list[float]] = defaultdict(list)
    for one, other in zip(first, second, strict=True):
        a, b = (side.score(score) if side.scores else void for side in (one, other))
        if a is not None and b is not None:
            listings[one.listing].append(a - b)
    return [fmean(gaps) for gaps in listings.values()]


def _verdicts(
    gaps: Mapping[str, list[float]], correction: Correction, alpha: float
) -> dict[str, tuple[float, float, Verdict]]:
    p_values = [paired_p(values) for values in gaps.values()]
    return {
        name: (p, corrected, _verdict(gaps[name]) if corrected < alpha else "unclear")
        for name, p, corrected in zip(gaps, p_values, adjust_p(p_values, correction), strict=True)
    }


def _verdict(gaps: Sequence[float]) -> Verdict:
    """The t-test takes no account of skew, so the interval must agree with it."""
    interval = mean_interval(([gap] for gap in gaps), skewed=True)
    return "better" if (interval.low or 0) > 0 else "worse" if (interval.high or 0) < 0 else "unclear"


def measure_exposure(
    experiment: Experiment, comparison: Comparison, transcripts: Iterable[Transcript]
) -> dict[str, dict[str, Versus]]:
    """By seller: the savings of a buyer with one fixed emotion, less a vanilla buyer's. The largest comes first."""
    emotions = [str(state) for state in experiment.state_names if state in comparison.arms]
    if not GAMES[comparison.game].has_prices or comparison.role != "buyer" or not emotions:
        return {}
    seen: dict[str, dict[str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for one in transcripts:
        if one.policy in (*emotions, "vanilla"):
            seen[one.seller][one.policy].append(observe(one, Scorer(game_of(experiment), savings)))
    judged = {
        seller: compare_pairs({name: (arms[name], arms["vanilla"]) for name in emotions}, "holm", scale=SHARE)
        for seller, arms in seen.items()
    }
    return {
        seller: dict(sorted(gaps.items(), key=lambda item: -(item[1].difference or 0)))
        for seller, gaps in judged.items()
    }


def own_figure(name: str, figures: Mapping[str, Interval], role: Role) -> Interval:
    """Savings are stored as the buyer's share of the room to haggle, so a seller has the rest."""
    figure = figures.get(name, Interval(None))
    if name != "savings" or role == "buyer":
        return figure
    return Interval(*(None if end is None else 1 - end for end in (figure.value, figure.high, figure.low)))


def split_gain(
    experiment: Experiment, first: Iterable[Transcript], second: Iterable[Transcript]
) -> dict[Source, Interval]:
    """The first arm's gain over the second, in parts that add up to it. Nothing under an objective of the user's."""
    if is_own(experiment.objective) or not game_of(experiment).has_prices:
        return {}
    listings: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    objective = load_objective(experiment.objective, experiment.weights)
    for one, other in zip(first, second, strict=True):
        if "void" not in (one.outcome, other.outcome):
            a, b = objective(one), objective(other)
            both = one.outcome == other.outcome == "deal"
            speed = worth_of_speed(experiment.objective, one, other) if both else 0.0
            listings[one.scenario.id].append((0, a - b - speed, speed) if both else (a - b, 0, 0))
    scale = gap_scale(experiment.scales()["reward"])
    return {
        source: mean_interval(([fmean(parts[n] for parts in own)] for own in listings.values()), scale, skewed=True)
        for n, source in enumerate(get_args(Source))
    }
