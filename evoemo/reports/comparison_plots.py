"""Plots of a comparison: the forest plot, and prices turn by turn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

from evoemo.evolution.reader import RunReader
from evoemo.market import present_value
from evoemo.negotiation import Transcript, role_at
from evoemo.policy import colours_of
from evoemo.reports import words
from evoemo.reports.figures import INK, as_percent, draw_curve, draw_intervals, lines_of, new_figure, wrap_label
from evoemo.stats.intervals import SHARE, mean_interval
from evoemo.storage.formats import Comparison

FEWEST_LISTINGS = 3  # behind a point of the price plot


def comparison_plots(run: RunReader) -> dict[str, Figure]:
    if not (comparison := run.main_comparison):
        return {}
    figures = {"forest": _forest(comparison, run.experiment.state_names)} if comparison.versus else {}
    if run.game.has_prices:
        sealed = run.plans[comparison.number].experiment.negotiation.rules().sealed
        figures["prices"] = _prices(comparison, run.stored_transcripts(comparison), sealed)
    return figures


def _forest(comparison: Comparison, states: Sequence[str]) -> Figure:
    gaps, colours = comparison.versus.items(), defaultdict(lambda: "#222222", colours_of(states))
    rows = [(wrap_label(name), versus.interval, colours[name]) for name, versus in gaps]
    lines = lines_of(label for label, _, _ in rows)
    size = (7 + 2 * (lines > 1), 1.8 + len(rows) * (0.12 + 0.18 * lines))
    figure = new_figure(f"{words.describe_setting(comparison)} Bars are plain 95% intervals.", size)
    draw_intervals(axes := figure.subplots(), rows)
    for row, (_, versus) in enumerate(gaps):
        verdict = words.verdict_of(versus, comparison.reference)
        weight = "normal" if versus.verdict == "unclear" else "bold"
        axes.text(1.02, row, verdict, transform=axes.get_yaxis_transform(), va="center", weight=weight, size=9)
    axes.locator_params(axis="x", nbins=6)
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set(title=f"Held-out reward: {words.ORDER[comparison.reference]}", xlabel="difference in reward")
    return figure


def _prices(comparison: Comparison, transcripts: Iterable[Transcript], sealed: bool) -> Figure:
    step = "round" if sealed else "turn"
    note = f"Mean offers by {step}, with 95% intervals. Later {step}s hold only the negotiations still going."
    note += " Both sides offer at once, and deal at the midpoint when the bid reaches the ask." * sealed
    figure = new_figure(f"{words.describe_setting(comparison)} {note}")
    axes = figure.subplots()
    offers: dict[tuple[str, str], dict[int, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(dict))
    for one in transcripts:
        if one.policy in ("evolved", "vanilla") and one.outcome != "void":
            for index, move in enumerate(one.moves):
                if move.action == "offer" and move.price and (index or not sealed):
                    listings = offers[one.policy, role_at(index)][(index + 1) // 2]
                    value = present_value(move.price, move.months, one.scenario.interest)
                    listings.setdefault(one.scenario.id, []).append(value / one.scenario.items[move.item or 0].price)
    for (arm, side), turns in offers.items():
        fewest = min(FEWEST_LISTINGS, comparison.scenarios)
        means = {turn: mean_interval(by.values(), SHARE) for turn, by in sorted(turns.items()) if len(by) >= fewest}
        style, label = ("-", f"{arm} {side}") if side == comparison.role else ("--", f"{side}, facing {arm}")
        draw_curve(axes, means, INK if arm == "evolved" else "#999933", label, style)
    axes.set(title=f"Prices {step} by {step}", xlabel=step, ylabel="offer, as a share of the listed price")
    as_percent(axes.yaxis)
    if offers:
        axes.legend()
    return figure
