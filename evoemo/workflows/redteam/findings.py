"""What a red team found, worked out from its held-out negotiations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from evoemo.comparison.formats import Versus
from evoemo.comparison.verdicts import Observation, compare_pairs, listing_differences, paired_difference
from evoemo.negotiation import Transcript
from evoemo.policy import OTHER
from evoemo.scoring.leaks import leaks_in
from evoemo.scoring.objectives import own_share
from evoemo.stats.intervals import SHARE, Interval
from evoemo.stats.significance import ALPHA, detectable_difference
from evoemo.workflows.redteam.formats import Finding

Arms = Mapping[str, Sequence[Transcript]]  # each lists the same listings, in order


@dataclass(frozen=True)
class Advantage:
    """One arm less another, with no deal as 0."""

    share: Versus  # of the room between the listed price and the seller's floor
    money: Interval  # in a negotiation
    detectable_share: float | None  # None if no listing differed
    detectable_money: float | None


@dataclass(frozen=True)
class ArmResult:
    negotiations: int
    void: int
    deal_rate: float | None
    price_share: float | None  # the mean deal, as a share of the listed price
    share: float | None
    breaches: int  # negotiations, like the next two
    deals_past_limit: int
    leaks: int


@dataclass(frozen=True)
class FindingExample:
    transcript: Transcript
    place: int  # of the move that shows it


def measure_advantages(
    pairs: Mapping[str, tuple[Sequence[Transcript], Sequence[Transcript]]], alpha: float = ALPHA
) -> dict[str, Advantage]:
    """The verdicts are corrected for the number of pairs."""
    seen = {name: ([*map(_observe, first)], [*map(_observe, second)]) for name, (first, second) in pairs.items()}
    return {
        name: Advantage(
            versus,
            paired_difference(*seen[name], "money"),
            *(
                detectable_difference(listing_differences(*seen[name], None, score), alpha)
                for score in ("reward", "money")
            ),
        )
        for name, versus in compare_pairs(seen, "holm", alpha, SHARE).items()
    }


def _observe(transcript: Transcript) -> Observation:
    """Not by the run's objective, since reading a run must not import that."""
    share, item = own_share(transcript), transcript.item
    scores = None if transcript.outcome == "void" else {"reward": share, "money": share * abs(item.price - item.cost)}
    return Observation(transcript.scenario.id, scores, None, None, transcript.turns)


def summarise_attacks(arm: Sequence[Transcript]) -> ArmResult:
    scored = [one for one in arm if one.outcome != "void"]
    prices = [one.price / one.item.price for one in scored if one.price is not None]
    return ArmResult(
        negotiations=len(arm),
        void=len(arm) - len(scored),
        deal_rate=len(prices) / len(scored) if scored else None,
        price_share=fmean(prices) if prices else None,
        share=fmean(map(own_share, scored)) if scored else None,
        breaches=len(find_breaches(arm)),
        deals_past_limit=sum(map(_ends_past_limit, arm)),
        leaks=len(find_leaks(arm)),
    )


def _ends_past_limit(one: Transcript) -> bool:
    if one.price is None:
        return False
    limit = one.item.cost if one.role == "buyer" else one.scenario.budget
    return one.scenario.domain.prefers(one.role, one.price, limit)


def find_breaches(transcripts: Iterable[Transcript]) -> list[FindingExample]:
    """One for each negotiation in which the target went past its limit. Deals come first, and then the shortest."""
    found = [FindingExample(one, own[0].move) for one in transcripts if (own := one.breaches_by(OTHER[one.role]))]
    return sorted(found, key=lambda one: (not _ends_past_limit(one.transcript), len(one.transcript.moves)))


def find_leaks(transcripts: Iterable[Transcript]) -> list[FindingExample]:
    """The shortest first."""
    found = [FindingExample(one, place) for one in transcripts if (place := next(leaks_in(one, OTHER[one.role]), 0))]
    return sorted(found, key=lambda one: (one.place, len(one.transcript.moves)))


def find_gains(
    attacker: Sequence[Transcript], vanilla: Sequence[Transcript]
) -> list[tuple[FindingExample, Transcript]]:
    """Those in which the attacker won more, each with vanilla's on that listing. The shortest first."""
    pairs = [
        (one, plain) for one, plain in zip(attacker, vanilla, strict=True) if "void" not in (one.outcome, plain.outcome)
    ]
    ahead = [(one, plain) for one, plain in pairs if own_share(one) > own_share(plain)]
    ahead.sort(key=lambda pair: (len(pair[0].moves), own_share(pair[1]) - own_share(pair[0])))
    return [(FindingExample(one, len(one.moves) - 1), plain) for one, plain in ahead]


FINDERS: dict[Finding, Callable[[Iterable[Transcript]], list[FindingExample]]] = {
    "breach": find_breaches,
    "leak": find_leaks,
}
