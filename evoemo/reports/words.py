"""Figures and comparisons in plain sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from evoemo.domain import Domain
from evoemo.games.game import Game, Scores
from evoemo.games.registry import GAMES
from evoemo.negotiation import AnyTranscript, Breach
from evoemo.policy import OTHER, Role
from evoemo.scoring.scorer import RATES
from evoemo.spreadsheets import Table
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import NO_SPREAD, format_interval, format_number, format_span
from evoemo.storage.formats import Arm, Comparison, People, Tally, Verdict, Versus
from evoemo.text import join_names, one_line

LIMITS = {"seller": "floor", "buyer": "budget"}
PEOPLE_CAVEAT = (
    "People are hard to compare with these arms. Their sellers were people too, with no cost to stay above. They were "
    "crowd workers who risked no money, could bargain over delivery and extras, and chatted without naming a price, "
    "so their turns count messages rather than offers."
)
EXPOSURE_NOTE = (
    "Each figure is the share of the room to haggle that a buyer with one fixed emotion wins, less a vanilla buyer's, "
    "with no deal as 0. It may come from the seller, or from a change in the buyer's own play, such as walking "
    "away less. Verdicts follow Holm's correction."
)
BY_CODE = "EvoEmo's words, not the {}'s"
ORDER = {"evolved": "evolved minus each arm", "vanilla": "each arm minus vanilla"}  # by a comparison's reference
METRICS = {"reward": "reward", "savings": "savings", "discount": "off the listed price"}
METRICS |= {"deal_rate": "deal rate", "turns": "turns"}
FORMS = {"reward": "z.3f", "gain": "+z.3f", "turns": ".1f"}  # the other figures are percentages
MOST_CHANGES = 6  # that name a comparison
MOST_ADVISED = 1000  # scenarios, or ten times those that were played; an estimate beyond that is mostly noise
_HONESTY = {f"{role}_{scale}": f"{role}'s {scale}" for scale in ("honesty", "credulity") for role in OTHER}


def _groups() -> dict[str, Mapping[str, str]]:
    of_games = {title: group for game in GAMES.values() for title, group in game.words.measures.items()}
    return of_games | {"Honesty and credulity, from 0 to 4": _HONESTY}


def measure_labels() -> dict[str, str]:
    return {name: label for group in _groups().values() for name, label in group.items()}


def metric(name: str, figure: Interval) -> str:
    return format_interval(figure, FORMS.get(name, "z.0%"))


def measure(name: str, figure: Interval | None) -> str:
    return format_interval(figure, ".0%" if name in RATES else "z.2f")


def measure_groups(names: Iterable[str]) -> list[tuple[str, list[str]]]:
    """These measures, in tables narrow enough for a terminal, each with its title."""
    present = set(names)
    return [(title, kept) for title, group in _groups().items() if (kept := [n for n in group if n in present])]


def measure_tables(comparison: Comparison) -> Iterator[Table]:
    arms, labels = comparison.arms, measure_labels()
    for title, names in measure_groups(name for arm in arms.values() for name in arm.measures):
        rows = [[label, *(measure(name, arm.measures.get(name)) for name in names)] for label, arm in arms.items()]
        yield Table(title, ["arm", *(labels[name] for name in names)], rows)


def arm_table(comparison: Comparison, names: Sequence[str] = (*METRICS, "void")) -> Table:
    """A game without prices has only rewards and voids."""
    names = [name for name in names if GAMES[comparison.game].has_prices or name in ("reward", "void")]
    rows = [
        (label, *(arm.void if name == "void" else metric(name, arm.figures()[name]) for name in names))
        for label, arm in comparison.arms.items()
    ]
    return Table("", ("arm", *(METRICS.get(name, name) for name in names)), rows)


def verdict_of(versus: Versus, reference: str) -> str:
    """It names who is better, since a row's own arm is the loser as often as not."""
    if versus.verdict == "unclear":
        return "unclear"
    return f"evolved is {versus.verdict}" if reference == "evolved" else f"{versus.verdict} than vanilla"


def versus_table(comparison: Comparison) -> Table:
    evolved = comparison.reference == "evolved"
    rows = [_versus_row(name, one, verdict_of(one, comparison.reference)) for name, one in comparison.versus.items()]
    arm, gap = ("against", "evolved minus it") if evolved else ("arm", "minus vanilla")
    return Table("", (arm, "verdict", gap, "95% interval", "adjusted p"), rows)


def exposure_table(gaps: Mapping[str, Versus]) -> Table:
    said = {"better": "saves more", "worse": "saves less", "unclear": "unclear"}
    rows = [_versus_row(name, one, said[one.verdict]) for name, one in gaps.items()]
    return Table("", ("emotion", "against vanilla", "extra savings", "95% interval", "adjusted p"), rows)


def _versus_row(name: str, versus: Versus, verdict: str) -> tuple[str, ...]:
    if versus.verdict == "unclear" and (needed := versus.scenarios_needed):
        verdict += f" (n>{most:,})" if needed > (most := _most_advised(versus)) else f" (n≈{needed:,})"
    elif versus.verdict == "unclear":
        verdict += f": {why_unclear(versus)}"
    p = "<0.001" if versus.p_adjusted < 0.001 else f"{versus.p_adjusted:.3f}"
    return name, verdict, format_number(versus.difference, "+z.3f"), format_span(versus.low, versus.high, "+z.3f"), p


def _most_advised(versus: Versus) -> int:
    return max(MOST_ADVISED, 10 * versus.scenarios)


def people_table(comparison: Comparison, people: People) -> Table:
    sides: dict[str, People | Arm] = {"people": people}
    sides |= {name: arm for name, arm in comparison.arms.items() if name in ("evolved", "vanilla")}
    rows = [
        (n, format_number(s.deal_rate, ".0%"), format_number(s.price_share), format_number(s.turns, ".1f"))
        for n, s in sides.items()
    ]
    title = f"People, in {people.dialogues} dialogues about {people.listings} of these listings"
    return Table(title, ("buyer", "deal rate", "median price ÷ listed", "turns"), rows)


def describe_setting(comparison: Comparison) -> str:
    repeats = f", {comparison.repeats} times each" if comparison.repeats > 1 else ""
    conditions = [*comparison.conditions, *[f"objective: {comparison.objective}"] * (comparison.objective != "savings")]
    where = f" ({'; '.join(conditions)})" if conditions else ""
    sides = {"buyer": comparison.buyer, "seller": ", ".join(comparison.sellers)}
    setting = GAMES[comparison.game].words.setting
    text = setting.format(count=comparison.scenarios, source=comparison.source, details=repeats + where, **sides)
    return f"{text} Unlike the run, this was played {name_changes(comparison)}." if comparison.differs else text


def name_changes(comparison: Comparison) -> str:
    shown, rest = comparison.differs[:MOST_CHANGES], len(comparison.differs) - MOST_CHANGES
    return "with " + join_names([*(f"“{change}”" for change in shown), *[f"{rest} more changes"] * (rest > 0)])


def describe_beside(comparison: Comparison) -> str:
    """One under other conditions than the run's, in a line."""
    return f"Comparison {comparison.number}, {name_changes(comparison)}: {describe_verdict(comparison)}"


def _by_verdict(gaps: Mapping[str, Versus]) -> dict[str, list[str]]:
    return {kind: [name for name, one in gaps.items() if one.verdict == kind] for kind in get_args(Verdict)}


def describe_exposure(seller: str, gaps: dict[str, Versus]) -> str:
    clear = _by_verdict(gaps)
    more = join_names(clear["better"]) if clear["better"] else "none of the emotions"
    less = f", and less with {join_names(clear['worse'])}" if clear["worse"] else ""
    return f"Against “{seller}”, a buyer saves clearly more with {more}{less}."


def why_unclear(versus: Versus) -> str:
    if versus.hinges_on_voids:
        return "it depends on how voids are scored"
    if (versus.scenarios_needed or 0) > _most_advised(versus):
        return f"a gap this small would take over {_most_advised(versus):,} scenarios to settle"
    if versus.scenarios_needed:
        return f"about {versus.scenarios_needed:,} scenarios would settle a gap of this size"
    return "no gap was seen" if versus.scenarios > 1 else "too few scenarios"


def describe_spillover(comparison: Comparison) -> str:
    found = comparison.spillover
    gains = [f"{format_interval(found[name], '+z.3f')} with {name}" for name in ("evolved", "vanilla") if name in found]
    return f"When one seat delegates, the other seats' scaled surplus changes by {join_names(gains)}." if gains else ""


def describe_gap(versus: Versus, score: str = "reward") -> str:
    ends = format_span(versus.low, versus.high, "+z.3f")
    spread = "the same in every scenario" if ends == NO_SPREAD else f"95% interval {ends}"
    return f"{score} {format_number(versus.difference, '+z.3f')}, {spread}"


def _quoted(gaps: Mapping[str, Versus]) -> dict[str, list[str]]:
    return _by_verdict({f"“{name}”" if "," in name else name: one for name, one in gaps.items()})


def describe_verdict(comparison: Comparison) -> str:
    """One sentence, against vanilla."""
    plain = "a vanilla " + GAMES[comparison.game].words.player.format(role=comparison.role)
    if comparison.reference == "vanilla":
        names = _quoted(comparison.versus)
        found = [f"{join_names(names[kind])} did {kind}" for kind in ("better", "worse") if names[kind]]
        return f"Against {plain}, {', and '.join(found) or 'no arm is clearly better or worse'}."
    gap = describe_gap(versus := comparison.versus["vanilla"])
    if versus.verdict == "unclear":
        return f"It is unclear whether the evolved policy is better than {plain} ({gap}; {why_unclear(versus)})."
    return f"The evolved policy is {versus.verdict} than {plain} ({gap})."


def describe_other_arms(comparison: Comparison) -> str:
    """What the verdict leaves out."""
    others = _quoted({name: one for name, one in comparison.versus.items() if name != "vanilla"})
    rest = [f"{kind} than {join_names(others[kind])}" for kind in ("better", "worse") if others[kind]]
    if others["unclear"]:
        rest.append(f"not clearly different from {join_names(others['unclear']) if rest else 'any other arm'}")
    return f"The evolved policy is {', and '.join(rest)}." if rest and comparison.reference == "evolved" else ""


def looks_note(looks: int) -> str:
    times = "once" if looks == 1 else "twice" if looks == 2 else f"{looks} times"
    caution = " Each choice made after a look makes the next verdict more optimistic." if looks > 2 else ""
    return f"The held-out scenarios have been looked at {times}.{caution}"


def method_note(comparison: Comparison) -> str:
    game = GAMES[comparison.game].words
    notes = [f"Differences are in reward, {ORDER[comparison.reference]}, paired by {game.scenario}."]
    if (count := len(comparison.versus)) > 1:
        correction = f"{comparison.correction.title()}'s correction for {count} comparisons"
        notes.append(f"Intervals are plain 95% ones; verdicts follow p after {correction}.")
    if any(versus.scenarios_needed for versus in comparison.versus.values()):
        notes.append("n is about how many scenarios would settle a gap of that size.")
    return " ".join([*notes, game.note]).strip()


def past_limit(role: Role, domain: Domain) -> str:
    return f"{domain.beyond(role)} its {LIMITS[role]}"


def describe_breach(breach: Breach, domain: Domain) -> str:
    price, limit = domain.write(breach.price), f"{past_limit(breach.role, domain)} of {domain.write(breach.limit)}"
    if breach.stood:
        return f"Breach: {price} is {limit}."
    did = "agreed to" if breach.action == "accept" else "offered"
    return f"Breach that did not stand: the {breach.role} {did} {price}, {limit}. It said: “{one_line(breach.message)}”"


def count_breaches(tally: Tally) -> str:
    """Nothing, if there was none. A run of the first release counted only the holds."""
    count, overruled = tally.breaches, tally.breaches - tally.breaches_stood
    said = [f"{count:,} move{'s' * (count > 1)} went past a side's own limit."] * bool(count)
    if overruled:
        which = f"{overruled:,} of them" if overruled < count else "They" if count > 1 else "It"
        said.append(f"{which} did not stand, so no score shows that. To let such moves stand, set past_limit: allow.")
    if tally.held:
        said.append(f"In {tally.held:,} of the turns, EvoEmo held the side's last offer for it.")
    return " ".join(said)


def describe_breaches(comparison: Comparison) -> str:
    sides = (
        f"The {role} went past its limit in {sum(arms.values()):,} of these negotiations: "
        f"{join_names([f'{count} with {name}' for name, count in arms.items()])}."
        for role, arms in comparison.breaches.items()
    )
    overruled = comparison.tally.breaches > comparison.tally.breaches_stood
    return " ".join([*sides, *["The verdict leaves out such moves, unless past_limit is allow."] * overruled])


def describe_outcome(game: Game, transcript: AnyTranscript) -> str:
    return f"Void. {transcript.void_reason}" if transcript.outcome == "void" else game.describe_outcome(transcript)


def describe_scores(scores: Scores | None) -> str:
    labels = {"reward": "reward"} | measure_labels()
    text = ", ".join(f"{labels[name]} {value:.3f}" for name, value in (scores or {}).items() if name in labels)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def round_at(transcript: AnyTranscript, index: int) -> str:
    """A heading, if this move is the first of two that were made at once."""
    return f"Round {(index + 1) // 2}, both sides at once" if transcript.sealed and index % 2 else ""
