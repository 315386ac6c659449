"""A comparison's figures, in tables and sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from evoemo.comparison.formats import Comparison, Source, Verdict, Versus
from evoemo.comparison.verdicts import own_figure
from evoemo.domain import Terms
from evoemo.games.game import Game, Scores
from evoemo.games.registry import GAMES
from evoemo.policy import OTHER, Role
from evoemo.results.document import Table
from evoemo.scoring.scorer import RATES
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import NO_SPREAD, format_interval, format_span, format_value
from evoemo.text import capital, counted, join_names, some_names

ORDER = {"evolved": "evolved minus each arm", "vanilla": "each arm minus vanilla"}  # by a comparison's reference
FORMS = {"reward": "z.3f", "gain": "+z.3f", "turns": ".1f"}  # the other figures are percentages
MOST_CHANGES = 6  # that name a comparison
MOST_SELLERS = 6  # that a sentence names
MOST_ADVISED = 1000  # scenarios, or ten times those that were played; an estimate beyond that is mostly noise


def measure(name: str, figure: Interval | None) -> str:
    return format_interval(figure, ".0%" if name in RATES else "z.2f")


def verdict_of(versus: Versus, reference: str) -> str:
    """It names who is better, since a row's own arm is the loser as often as not."""
    if versus.verdict == "unclear":
        return "unclear"
    return f"evolved is {versus.verdict}" if reference == "evolved" else f"{versus.verdict} than vanilla"


def versus_table(comparison: Comparison) -> Table:
    evolved = comparison.reference == "evolved"
    rows = [versus_row(name, one, verdict_of(one, comparison.reference)) for name, one in comparison.versus.items()]
    arm, gap = ("against", "evolved minus it") if evolved else ("arm", "minus vanilla")
    return Table("", (arm, "verdict", gap, "95% interval", "adjusted p"), rows)


def name_changes(comparison: Comparison) -> str:
    shown, rest = comparison.differs[:MOST_CHANGES], len(comparison.differs) - MOST_CHANGES
    return "with " + join_names([*(f"“{change}”" for change in shown), *[f"{rest} more changes"] * (rest > 0)])


def describe_gap(versus: Versus, score: str = "reward") -> str:
    ends = format_span(versus.low, versus.high, "+z.3f")
    spread = "the same in every scenario" if ends == NO_SPREAD else f"95% interval {ends}"
    return f"{score} {format_value(versus.interval, '+z.3f')}, {spread}"


def versus_row(name: str, versus: Versus, verdict: str) -> tuple[str, ...]:
    if versus.verdict == "unclear" and (needed := _scenarios_needed(versus)):
        verdict += f" (n>{most:,})" if needed > (most := _most_advised(versus)) else f" (n≈{needed:,})"
    elif versus.verdict == "unclear":
        verdict += f": {why_unclear(versus)}"
    p = "<0.001" if versus.p_adjusted < 0.001 else f"{versus.p_adjusted:.3f}"
    return name, verdict, format_value(versus.interval, "+z.3f"), format_span(versus.low, versus.high, "+z.3f"), p


def _scenarios_needed(versus: Versus) -> int:
    """A gap that just fell short would show only half of the time with as many again."""
    return max(versus.scenarios_needed, 2 * versus.scenarios) if versus.scenarios_needed else 0


def _most_advised(versus: Versus) -> int:
    return max(MOST_ADVISED, 10 * versus.scenarios)


def why_unclear(versus: Versus) -> str:
    if versus.hinges_on_voids:
        return "it depends on how voids are scored"
    if (needed := _scenarios_needed(versus)) > _most_advised(versus):
        return f"a gap this small would take over {_most_advised(versus):,} scenarios to settle"
    if needed:
        return f"about {needed:,} scenarios would probably settle a gap of this size"
    return "no gap was seen" if versus.scenarios > 1 else "too few scenarios"


def figure_labels(terms: Terms, role: Role) -> dict[str, str]:
    """Of the figures that every arm has in a game with prices."""
    labels = {"reward": "reward", "savings": terms.share(role), "discount": terms.discount}
    return labels | {"deal_rate": "deal rate", "turns": "turns"}


def metric(name: str, figure: Interval) -> str:
    return format_interval(figure, FORMS.get(name, "z.0%"))


def _groups(terms: Terms) -> dict[str, dict[str, str]]:
    groups = {title: group for game in GAMES.values() for title, group in game.measures.items()}
    scales = ((role, scale) for scale in ("honesty", "credulity") for role in OTHER)
    honesty = {f"{role}_{scale}": f"{terms.side(role)}'s {scale}" for role, scale in scales}
    return {
        **{title: {name: text.format(terms=terms) for name, text in group.items()} for title, group in groups.items()},
        "Honesty and credulity, from 0 to 4": honesty,
    }


def measure_labels(terms: Terms) -> dict[str, str]:
    return {name: label for group in _groups(terms).values() for name, label in group.items()}


def measure_groups(names: Iterable[str], terms: Terms) -> list[tuple[str, dict[str, str]]]:
    """These measures with their labels, in tables narrow enough for a terminal, each with its title."""
    present = set(names)
    groups = ((title, {n: group[n] for n in group if n in present}) for title, group in _groups(terms).items())
    return [(title, labels) for title, labels in groups if labels]


def describe_scores(scores: Scores | None, terms: Terms) -> str:
    labels = {"reward": "reward"} | measure_labels(terms)
    text = ", ".join(f"{labels[name]} {value:.3f}" for name, value in (scores or {}).items() if name in labels)
    return text and f"{capital(text)}."


def arm_tables(comparison: Comparison, game: Game) -> Iterator[Table]:
    """In parts, since one would be too wide for a terminal."""
    labels, figures = figure_labels(game.terms, comparison.role), {n: a.figures() for n, a in comparison.arms.items()}

    def cells(arm: str, names: Iterable[str]) -> Iterator[str]:
        return (metric(name, own_figure(name, figures[arm], comparison.role)) for name in names)

    names = ("reward", "deal_rate", "turns") if game.has_prices else ("reward",)
    rows = [(name, *cells(name, names), arm.void) for name, arm in comparison.arms.items()]
    yield Table("", ("arm", *map(labels.__getitem__, names), "void"), rows)
    if game.has_prices:
        header = ("arm", labels["savings"], labels["discount"])
        yield Table("", header, [(arm, *cells(arm, ("savings", "discount"))) for arm in figures])
    for title, group in measure_groups((name for arm in comparison.arms.values() for name in arm.measures), game.terms):
        measured = [(arm, *(measure(name, own.get(name)) for name in group)) for arm, own in figures.items()]
        yield Table(title, ("arm", *group.values()), measured)


def describe_comparison(comparison: Comparison, game: Game) -> str:
    """Its scenarios, its conditions and its sides."""
    repeats = f", {comparison.repeats} times each" if comparison.repeats > 1 else ""
    conditions = [*comparison.conditions, *[f"objective: {comparison.objective}"] * (comparison.objective != "savings")]
    where = f" ({'; '.join(conditions)})" if conditions else ""
    sides = game.describe_sides(comparison.buyer, some_names(comparison.sellers), comparison.source)
    unseen = f", with {counted(len(comparison.sellers), f'held-out {game.terms.seller}')}" * comparison.sellers_held_out
    text = f"On {counted(comparison.scenarios, f'held-out {game.terms.scenario}')}{repeats}{unseen}{where}. {sides}"
    return f"{text} Unlike the run, this was played {name_changes(comparison)}." if comparison.differs else text


def by_verdict(gaps: Mapping[str, Versus]) -> dict[str, list[str]]:
    names = {f"“{name}”" if "," in name else name: one for name, one in gaps.items()}
    return {kind: [name for name, one in names.items() if one.verdict == kind] for kind in get_args(Verdict)}


def describe_verdict(comparison: Comparison, terms: Terms) -> str:
    """One sentence, against vanilla."""
    plain = f"a vanilla {terms.side(comparison.role)}"
    if comparison.reference == "vanilla":
        names = by_verdict(comparison.versus)
        found = [f"{join_names(names[kind])} did {kind}" for kind in ("better", "worse") if names[kind]]
        return f"Against {plain}, {', and '.join(found) or 'no arm is clearly better or worse'}."
    gap = describe_gap(versus := comparison.versus["vanilla"])
    if versus.verdict == "unclear":
        return f"It is unclear whether the evolved policy is better than {plain} ({gap}; {why_unclear(versus)})."
    return f"The evolved policy is {versus.verdict} than {plain} ({gap})."


def describe_other_arms(comparison: Comparison) -> str:
    """Those that the verdict leaves out, each by its name."""
    left_out = {"vanilla", *comparison.ablations.values()}
    others = by_verdict({name: one for name, one in comparison.versus.items() if name not in left_out})
    ways = {"better": "better than", "worse": "worse than", "unclear": "not clearly different from"}
    rest = [f"{way} {join_names(others[kind])}" for kind, way in ways.items() if others[kind]]
    return f"It is {', and '.join(rest)}." if rest and comparison.reference == "evolved" else ""


def describe_by_seller(comparison: Comparison, terms: Terms) -> str:
    """So that a gain against some does not pass for a gain against all."""
    gaps = {name: one for name, one in comparison.by_seller.items() if one.difference is not None}
    if not gaps:
        return ""
    ways = {"better": "better", "worse": "worse", "unclear": "not clearly different"}

    def who(names: Sequence[str]) -> str:
        return counted(len(names), terms.seller) if len(comparison.by_seller) > MOST_SELLERS else join_names(names)

    found = [f"{ways[kind]} against {who(names)}" for kind, names in by_verdict(comparison.by_seller).items() if names]
    least = min(gaps, key=lambda name: gaps[name].difference or 0)
    lowest = f" It gains least against {least} ({describe_gap(gaps[least])})." * (
        len(comparison.by_seller) <= MOST_SELLERS
    )
    return f"{capital(terms.seller)} by {terms.seller}, it is {', and '.join(found)}.{lowest}"


def by_seller_table(comparison: Comparison, terms: Terms) -> Table | None:
    rows = [versus_row(name, one, verdict_of(one, "evolved")) for name, one in comparison.by_seller.items()]
    header = (terms.seller, "verdict", "evolved minus vanilla", "95% interval", "adjusted p")
    return Table(f"Against each {terms.seller}", header, rows) if rows else None


def source_labels(terms: Terms) -> dict[Source, str]:
    return {"deals": "more deals", "prices": f"better {terms.price}s", "turns": "fewer turns"}


def describe_sources(comparison: Comparison, terms: Terms) -> str:
    """Only a clear gain has sources to name."""
    if not comparison.sources or comparison.versus["vanilla"].verdict != "better":
        return ""
    parts = [
        f"{format_value(comparison.sources[name], '+z.3f')} from {label}"
        for name, label in source_labels(terms).items()
    ]
    return f"Its gain is {join_names(parts)}."


def describe_looks(looks: int) -> str:
    times = "once" if looks == 1 else "twice" if looks == 2 else f"{looks} times"
    caution = " Each choice made after a look makes the next verdict more optimistic." if looks > 2 else ""
    return f"The held-out scenarios have been looked at {times}.{caution}" if looks else ""


def describe_method(comparison: Comparison, game: Game) -> str:
    notes = [f"Differences are in reward, {ORDER[comparison.reference]}, paired by {game.terms.scenario}."]
    if (count := len(comparison.versus)) > 1:
        correction = f"{comparison.correction.title()}'s correction for {count} comparisons"
        notes.append(f"Intervals are plain 95% ones; verdicts follow p after {correction}.")
    if any(versus.scenarios_needed for versus in comparison.versus.values()):
        notes.append("n is about how many scenarios would probably settle a gap of that size.")
    return " ".join([*notes, game.note]).strip()


def describe_ablations(comparison: Comparison) -> str:
    gaps = {part: comparison.versus[arm] for part, arm in comparison.ablations.items() if arm}
    verbs = {"better": "help", "worse": "hurt"}
    clear = [
        f"Its {part} {verbs[gap.verdict]}{'s' * (part != 'reactions')} ({describe_gap(gap)})."
        for part, gap in gaps.items()
        if gap.verdict in verbs
    ]
    unclear = [part for part, gap in gaps.items() if gap.verdict == "unclear"]
    return " ".join(
        [*clear, *([f"It is not clearly different without its {join_names(unclear, 'or')}."] if unclear else [])]
    )
