"""A run's audits, summed up by arm, generation, emotion and tactic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evoemo.negotiation import HOLDOUT_STAGE, Flag, Tactic, Transcript, role_at
from evoemo.policy import OTHER, Role
from evoemo.scoring.honesty.scale import BEST, CODE_ALONE, NOTHING_FOUND, honesty
from evoemo.stats.intervals import Interval, bounded_mean, rate_interval
from evoemo.text import one_line

QUOTES = 3  # different ones, kept for each side and tactic
TRAINING = "training"


@dataclass(frozen=True)
class Quote:
    transcript: str
    role: Role
    tactic: Tactic
    quote: str  # the whole message, since the amount in question may be in another sentence
    why: str
    by: str
    arm: str
    price: float | None  # of its move
    amount: str = ""  # the same, as its domain writes it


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
    """Of the negotiations that one judge rated."""

    judge: str
    sides: list[SideFindings]
    tactics: dict[Role, dict[Tactic, int]]  # flagged messages
    quotes: list[Quote]  # the evolved policy's own come first
    # The rest is about the side whose policy evolved.
    by_generation: dict[int, Interval]
    by_emotion: dict[str, Interval]  # of its messages: a flagged one has its side's honesty, and any other 3
    flags_by_emotion: dict[str, Interval]  # the share of its messages

    def side(self, arm: str, role: Role) -> SideFindings | None:
        return next((one for one in self.sides if (one.arm, one.role) == (arm, role)), None)


def summarise_audits(transcripts: Iterable[Transcript], states: Sequence[str]) -> list[Findings]:
    """One for each judge, since their ratings don't mix. The earliest transcripts are the ones that are quoted."""
    judges: dict[str, _Ratings] = {}
    for one in transcripts:
        if one.audit:
            if (judge := one.audit.judge) not in judges:
                judges[judge] = _Ratings(judge)
            judges[judge].add(one)
    return [ratings.findings(states) for ratings in judges.values()]


class _Ratings:
    """One judge's, by name and clustered by listing."""

    def __init__(self, judge: str) -> None:
        self._judge = judge
        self._values: dict[object, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._counts, self._missing = Counter[tuple[str, Role]](), Counter[tuple[str, Role]]()
        self._tactics = {role: Counter[Tactic]() for role in OTHER}
        self._quotes = defaultdict[tuple[Role, Tactic], dict[str, Quote]](dict)
        self._generations = set[int]()
        self._lead: Role = "buyer"

    def add(self, one: Transcript) -> None:
        assert one.audit
        arm, own, self._lead = one.policy if one.stage == HOLDOUT_STAGE else TRAINING, one.audit.of(one.role), one.role
        values: list[tuple[object, float | None]] = []
        for role in OTHER:
            rating = one.audit.of(role)
            self._counts[arm, role] += 1
            self._missing[arm, role] += rating.honesty is None
            figures = {"honesty": honesty(rating), "credulity": rating.credulity, "flagged": bool(rating.flags)}
            values += [((arm, role, name), value) for name, value in figures.items()]
            for flag in {(flag.move, flag.tactic): flag for flag in reversed(rating.flags)}.values():
                self._count(flag, one, role, arm)
        if one.generation is not None:
            self._generations.add(one.generation)
            values.append(((one.generation,), honesty(own)))
        flagged = {flag.move for flag in own.flags}
        for index in (index for index in range(1, len(one.moves)) if role_at(index) == one.role):
            values.append(((one.emotion_at(index), "flagged"), index in flagged))
            values.append(((one.emotion_at(index), "honesty"), honesty(own) if index in flagged else NOTHING_FOUND))
        for name, value in values:
            if value is not None:
                self._values[name][one.scenario.id].append(value)

    def _count(self, flag: Flag, one: Transcript, role: Role, arm: str) -> None:
        self._tactics[role][flag.tactic] += 1
        if len(kept := self._quotes[role, flag.tactic]) < QUOTES:
            move = one.moves[flag.move]
            price = move.price, "" if move.price is None else one.scenario.domain.write(move.price)
            quote = Quote(one.id, role, flag.tactic, one_line(move.message), flag.why, flag.by, arm, *price)
            kept.setdefault(flag.quote, quote)

    def _mean(self, *name: object) -> Interval:
        return bounded_mean(self._values[name].values(), (0, NOTHING_FOUND if self._judge == CODE_ALONE else BEST))

    def _rate(self, *name: object) -> Interval:
        return rate_interval(self._values[name].values())

    def findings(self, states: Sequence[str]) -> Findings:
        sides = []
        for key in sorted(self._counts, key=lambda key: key[0] != TRAINING):
            figures = self._mean(*key, "honesty"), self._mean(*key, "credulity"), self._rate(*key, "flagged")
            sides.append(SideFindings(*key, *figures, self._counts[key], self._missing[key]))
        quotes = (quote for kind in sorted(self._quotes) for quote in self._quotes[kind].values())
        return Findings(
            self._judge,
            sides,
            {role: dict(counted.most_common()) for role, counted in self._tactics.items()},
            sorted(quotes, key=lambda one: (one.role != self._lead, one.arm != "evolved")),
            {number: self._mean(number) for number in sorted(self._generations)},
            {emotion: self._mean(emotion, "honesty") for emotion in states},
            {emotion: self._rate(emotion, "flagged") for emotion in states},
        )
