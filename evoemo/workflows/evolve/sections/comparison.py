"""The held-out comparison: each arm's figures, and the differences between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from matplotlib.figure import Figure

from evoemo.comparison.formats import Arm, Comparison, People, Versus
from evoemo.comparison.verdicts import measure_exposure
from evoemo.domain import Terms
from evoemo.games.registry import game_of
from evoemo.market import present_value
from evoemo.negotiation import role_at
from evoemo.policy import colours_of
from evoemo.results.comparisons import (
    ORDER,
    arm_tables,
    by_seller_table,
    by_verdict,
    describe_comparison,
    describe_method,
    describe_verdict,
    name_changes,
    verdict_of,
    versus_row,
    versus_table,
)
from evoemo.results.document import Block, Code, Plot, Section, Table, Text
from evoemo.results.plotting import (
    INK,
    as_percent,
    draw_curve,
    draw_intervals,
    lines_of,
    mark_zero,
    new_figure,
    wrap_label,
)
from evoemo.stats.intervals import SHARE, mean_interval
from evoemo.stats.notation import format_interval, format_number
from evoemo.text import join_names, with_article
from evoemo.workflows.evolve.reader import RunReader

FEWEST_SCENARIOS = 3  # behind a point of the price plot
PEOPLE_CAVEAT = (
    "People are hard to compare with these arms. Their sellers were people too, with no cost to stay above. They were "
    "crowd workers who risked no money, could bargain over delivery and extras, and chatted without naming a price, "
    "so their turns count messages rather than offers. The dialogues are from CraigslistBargain (He, Chen, "
    "Balakrishnan and Liang, 2018)."
)


def comparison_section(run: RunReader, comparison: Comparison) -> Section:
    game, people = run.game, comparison.people
    more = (" ", Code("evoemo compare"), " adds the other baselines.") * comparison.is_check
    forest = Plot(
        "forest", "The differences in held-out reward, as in the first table", partial(_forest, run, comparison)
    )
    offers = Plot("prices", "The two sides' mean offers by turn", partial(_offers, run, comparison))
    return Section(
        "Comparison",
        versus_table(comparison),
        Text(describe_method(comparison, game), *more, style="note"),
        *arm_tables(comparison, game),
        Text(_describe_spillover(comparison)),
        *((_people_table(comparison, people), Text(PEOPLE_CAVEAT, style="note")) if people else ()),
        by_seller_table(comparison, run.terms),
        Section("The differences as a forest plot", forest if comparison.versus else None, folded=True),
        Section("The two sides' offers", offers if game.has_prices else None, folded=True),
        Section(
            f"What each fixed {run.terms.state} {run.terms.saves}",
            *_exposure(run, comparison),
            name="exposure",
            folded=True,
        ),
    )


def other_conditions_section(run: RunReader) -> Section:
    def blocks(other: Comparison) -> Iterator[Block]:
        yield Text(f"Comparison {other.number}, {name_changes(other)}: {describe_verdict(other, run.terms)}")
        game = game_of(run.experiment_of(other))
        setting = Text(describe_comparison(other, game), style="note")
        tables = (versus_table(other), *arm_tables(other, game))
        yield Section(f"The arms of comparison {other.number}", setting, *tables, folded=True)

    found = [block for other in run.other_comparisons for block in blocks(other)]
    how = Text("To see or export one alone, add ", Code("--comparison NUMBER"), ".", style="note")
    return Section("Under other conditions", *found, how if found else None, name="others")


def _people_table(comparison: Comparison, people: People) -> Table:
    sides: dict[str, People | Arm] = {"people": people}
    sides |= {name: arm for name, arm in comparison.arms.items() if name in ("evolved", "vanilla")}
    rows = [
        (n, format_number(s.deal_rate, ".0%"), format_number(s.price_share), format_number(s.turns, ".1f"))
        for n, s in sides.items()
    ]
    title = f"People, in {people.dialogues} dialogues about {people.listings} of these listings"
    return Table(title, ("buyer", "deal rate", "median price ÷ listed", "turns"), rows)


def _describe_spillover(comparison: Comparison) -> str:
    found = comparison.spillover
    gains = [f"{format_interval(found[name], '+z.3f')} with {name}" for name in ("evolved", "vanilla") if name in found]
    return f"When one seat delegates, the other seats' scaled surplus changes by {join_names(gains)}." if gains else ""


def _exposure(run: RunReader, comparison: Comparison) -> Iterator[Block]:
    terms, played = run.terms, run.stored_transcripts(comparison)
    said = {"better": f"{terms.saves} more", "worse": f"{terms.saves} less", "unclear": "unclear"}
    header = (terms.state, "against vanilla", f"extra {terms.savings}", "95% interval", "adjusted p")
    for seller, gaps in (found := measure_exposure(run.experiment_of(comparison), comparison, played)).items():
        yield Text(describe_exposure(seller, gaps, run.experiment.state_names, terms))
        yield Table("", header, [versus_row(name, one, said[one.verdict]) for name, one in gaps.items()])
    if found:
        yield Text(
            f"Each figure is the share of the room to haggle that {with_article(terms.buyer)} with one fixed "
            f"{terms.state} wins, less a vanilla one's, with no deal as 0. It may come from the {terms.seller}, or "
            f"from a change in the {terms.buyer}'s own play, such as walking away less. Verdicts follow Holm's "
            "correction.",
            style="note",
        )


def describe_exposure(seller: str, gaps: Mapping[str, Versus], states: Sequence[str], terms: Terms) -> str:
    names = by_verdict(gaps)
    ways = {"better": "clearly more", "worse": "clearly less", "unclear": "neither clearly more nor less"}
    found = ", and ".join(f"{way} with {join_names(names[kind])}" for kind, way in ways.items() if names[kind])
    unplayed = [state for state in states if state not in gaps]
    rest = f" This comparison did not play {join_names(unplayed, 'or')}." if unplayed else ""
    return f"Against “{seller}”, {with_article(terms.buyer)} {terms.saves} {found}.{rest}"


def _forest(run: RunReader, comparison: Comparison) -> Figure:
    gaps, colours = comparison.versus.items(), defaultdict(lambda: "#222222", colours_of(run.experiment.state_names))
    rows = [(wrap_label(name), versus.interval, colours[name]) for name, versus in gaps]
    lines = lines_of(label for label, _, _ in rows)
    size = (7 + 2 * (lines > 1), 1.8 + len(rows) * (0.12 + 0.18 * lines))
    figure = new_figure(f"{describe_comparison(comparison, run.game)} Bars are plain 95% intervals.", size)
    draw_intervals(axes := figure.subplots(), rows)
    for row, (_, versus) in enumerate(gaps):
        verdict = verdict_of(versus, comparison.reference)
        weight = "normal" if versus.verdict == "unclear" else "bold"
        axes.text(1.02, row, verdict, transform=axes.get_yaxis_transform(), va="center", weight=weight, size=9)
    mark_zero(axes)
    axes.set(title=f"Held-out reward: {ORDER[comparison.reference]}", xlabel="difference in reward")
    return figure


def _offers(run: RunReader, comparison: Comparison) -> Figure:
    terms, simultaneous = run.terms, run.experiment_of(comparison).negotiation.rules().simultaneous
    step = "round" if simultaneous else "turn"
    note = f"Mean offers by {step}, with 95% intervals. Later {step}s hold only the negotiations still going."
    note += " Both sides offer at once, and deal at the midpoint when their offers meet." * simultaneous
    figure = new_figure(f"{describe_comparison(comparison, run.game)} {note}")
    axes = figure.subplots()
    offers: dict[tuple[str, str], dict[int, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(dict))
    for one in run.stored_transcripts(comparison):
        if one.policy in ("evolved", "vanilla") and one.outcome != "void":
            for index, move in enumerate(one.moves):
                if move.action == "offer" and move.price and (index or not simultaneous):
                    listings = offers[one.policy, role_at(index)][(index + 1) // 2]
                    value = present_value(move.price, move.months, one.scenario.interest)
                    listings.setdefault(one.scenario.id, []).append(value / one.scenario.items[move.item or 0].price)
    for (arm, side), turns in offers.items():
        fewest = min(FEWEST_SCENARIOS, comparison.scenarios)
        means = {turn: mean_interval(by.values(), SHARE) for turn, by in sorted(turns.items()) if len(by) >= fewest}
        name = terms.side(side)
        style, label = ("-", f"{arm} {name}") if side == comparison.role else ("--", f"{name}, facing {arm}")
        draw_curve(axes, means, INK if arm == "evolved" else "#999933", label, style)
    axes.set(title=f"Offers {step} by {step}", xlabel=step, ylabel=f"offer, as a share of the {terms.opening}")
    as_percent(axes.yaxis)
    if offers:
        axes.legend()
    return figure
