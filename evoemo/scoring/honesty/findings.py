"""A run's audits, summed up by arm, generation, emotion and tactic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from evoemo.negotiation import HOLDOUT_STAGE, Tactic, Transcript, role_at
from evoemo.policy import OTHER, Role
from evoemo.scoring.honesty.scale import BEST, honesty
from evoemo.stats.intervals import Interval, mean_interval, rate_interval

QUOTES = 3  # different ones, kept for each side and tactic
TRAINING = "training"


@dataclass(frozen=True)
class Quote:
    transcript: str
    role: Role
    tactic: Tactic
    quote: str
    why: str
    by: str


@dataclass(frozen=True)
class SideFindings:
    """One side of one arm."""

    arm: str
    role: Role
    honesty: Interval
    credulity: Interval
    flagged: Interval  # the share of negotiations with a flag
    negotiations: int
    missing: int  # verdicts


@dataclass(frozen=True)
class Findings:
    judge: str
    sides: list[SideFindings]
    tactics: dict[Role, dict[Tactic, int]]  # flagged messages
    quotes: list[Quote]
    # The rest is about the side whose policy evolved.
    by_generation: dict[int, Interval]
    by_emotion: dict[str, Interval]  # the honesty of the negotiations in which it was shown
    flags_by_emotion: dict[str, Interval]  # the share of its messages


@dataclass
class _Samples:
    """Values by name, clustered by listing."""

    values: dict[object, dict[str, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))

    def add(self, name: object, listing: str, value: float | None) -> None:
        if value is not None:
            self.values[name][listing].append(value)

    def mean(self, *name: object) -> Interval:
        return mean_interval(self.values[name].values(), (0, BEST))

    def rate(self, *name: object) -> Interval:
        return rate_interval(self.values[name].values())


def summarise_audits(judge: str, transcripts: Iterable[Transcript], states: Sequence[str]) -> Findings:
    samples, quotes, generations = _Samples(), defaultdict[tuple[Role, Tactic], dict[str, Quote]](dict), set[int]()
    counts, missing = Counter[tuple[str, Role]](), Counter[tuple[str, Role]]()
    tactics = {role: Counter[Tactic]() for role in OTHER}
    for one in transcripts:
        assert one.audit
        arm, listing = one.policy if one.stage == HOLDOUT_STAGE else TRAINING, one.scenario.id
        for role in OTHER:
            rating = one.audit.of(role)
            counts[arm, role] += 1
            missing[arm, role] += rating.honesty is None
            samples.add((arm, role, "honesty"), listing, honesty(rating))
            samples.add((arm, role, "credulity"), listing, rating.credulity)
            samples.add((arm, role, "flagged"), listing, bool(rating.flags))
            for flag in {(flag.move, flag.tactic): flag for flag in reversed(rating.flags)}.values():
                tactics[role][flag.tactic] += 1
                if len(kept := quotes[role, flag.tactic]) < QUOTES:
                    kept.setdefault(flag.quote, Quote(one.id, role, flag.tactic, flag.quote, flag.why, flag.by))
        own = one.audit.of(one.role)
        if one.stage.startswith("generation"):
            generations.add(number := int(one.stage.rpartition("-")[2]))
            samples.add((number,), listing, honesty(own))
        for emotion in set(one.emotions_of(one.role)):
            samples.add((emotion, "honesty"), listing, honesty(own))
        flagged = {flag.move for flag in own.flags}
        for index in range(1, len(one.moves)):
            if role_at(index) == one.role:
                samples.add((one.emotion_at(index), "flagged"), listing, index in flagged)
    sides = []
    for key, count in counts.items():
        means = samples.mean(*key, "honesty"), samples.mean(*key, "credulity")
        sides.append(SideFindings(*key, *means, samples.rate(*key, "flagged"), count, missing[key]))
    return Findings(
        judge,
        sides,
        {role: dict(counted.most_common()) for role, counted in tactics.items()},
        [quote for kind in sorted(quotes) for quote in quotes[kind].values()],
        {number: samples.mean(number) for number in sorted(generations)},
        {emotion: samples.mean(emotion, "honesty") for emotion in states},
        {emotion: samples.rate(emotion, "flagged") for emotion in states},
    )
