"""Plots of a comparison: the forest plot, and prices turn by turn."""

from collections import defaultdict
from collections.abc import Iterable

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evoemo.market import present_value
from evoemo.negotiation import Transcript, role_at
from evoemo.policy import COLOURS
from evoemo.reports import words
from evoemo.reports.figures import INK, draw_curve, draw_intervals, new_figure
from evoemo.stats.intervals import Interval, mean_interval
from evoemo.storage.formats import Comparison
from evoemo.text import one_line

FEWEST_LISTINGS = 3  # behind a point of the price plot


def plot_forest(comparison: Comparison) -> Figure:
    rows, colours = len(comparison.versus), defaultdict(lambda: "#222222", COLOURS)
    figure = new_figure(f"{words.describe_setting(comparison)} Bars are plain 95% intervals.", (7, 1.8 + 0.36 * rows))
    axes = figure.subplots()
    gaps = comparison.versus.items()
    draw_intervals(
        axes, [(one_line(name, 32), Interval(v.difference, v.low, v.high), colours[name]) for name, v in gaps]
    )
    for row, (_, versus) in enumerate(gaps):
        weight = "normal" if versus.verdict == "unclear" else "bold"
        axes.text(1.02, row, versus.verdict, transform=axes.get_yaxis_transform(), va="center", weight=weight)
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set(title=f"Held-out reward: {words.ORDER[comparison.reference]}", xlabel="difference in reward")
    return figure


def plot_prices(comparison: Comparison, transcripts: Iterable[Transcript]) -> Figure:
    note = "Mean offers by turn, with 95% intervals. Later turns hold only the negotiations still going."
    figure = new_figure(f"{words.describe_setting(comparison)} {note}")
    axes = figure.subplots()
    offers: dict[tuple[str, str], dict[int, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(dict))
    for one in transcripts:
        if one.policy in ("evolved", "vanilla") and one.outcome != "void":
            for index, move in enumerate(one.moves):
                if move.action == "offer" and move.price:
                    listings = offers[one.policy, role_at(index)][(index + 1) // 2]
                    value = present_value(move.price, move.months, one.scenario.interest)
                    listings.setdefault(one.scenario.id, []).append(value / one.scenario.items[move.item or 0].price)
    for (arm, side), turns in offers.items():
        fewest = min(FEWEST_LISTINGS, comparison.scenarios)
        means = {turn: mean_interval(listings.values()) for turn, listings in turns.items() if len(listings) >= fewest}
        style, label = ("-", f"{arm} {side}") if side == comparison.role else ("--", f"{side}, facing {arm}")
        draw_curve(axes, means, INK if arm == "evolved" else "#999933", label, style)
    axes.set(title="Prices turn by turn", xlabel="turn", ylabel="offer, as a share of the listed price")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if offers:
        axes.legend()
    return figure
