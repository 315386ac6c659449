"""Plots of a comparison: the forest plot, and prices turn by turn."""

from collections import defaultdict
from collections.abc import Iterable

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evoemo.market.regimes import present_value
from evoemo.negotiation.moves import role_at
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.emotions import COLOURS
from evoemo.reports import words
from evoemo.reports.figures import INK, interval_row, new_figure
from evoemo.stats.intervals import mean_interval
from evoemo.storage.formats import Comparison
from evoemo.text import one_line

FEWEST_LISTINGS = 3  # behind a point of the price plot


def arm_colour(name: str) -> str:
    return INK if name == "evolved" else COLOURS.get(name, "#222222")


def forest(comparison: Comparison) -> Figure:
    rows = len(comparison.versus)
    figure = new_figure(f"{words.describe_setting(comparison)} Bars are plain 95% intervals.", (7, 1.8 + 0.36 * rows))
    axes = figure.subplots()
    for row, (name, versus) in enumerate(comparison.versus.items()):
        interval_row(axes, row, versus.difference, versus.low, versus.high, arm_colour(name))
        weight = "normal" if versus.verdict == "unclear" else "bold"
        axes.text(1.02, row, versus.verdict, transform=axes.get_yaxis_transform(), va="center", weight=weight)
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set_yticks(range(rows), [one_line(name, 32) for name in comparison.versus])
    order = "evolved minus each arm" if comparison.reference == "evolved" else "each arm minus vanilla"
    axes.set(title=f"Held-out reward: {order}", xlabel="difference in reward", ylim=(rows - 0.5, -0.5))
    return figure


def prices(comparison: Comparison, transcripts: Iterable[Transcript]) -> Figure:
    note = "Means of the offers made at each turn, with 95% intervals. Later turns hold only the talks still going."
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
        shown = [
            turn for turn, listings in turns.items() if len(listings) >= min(FEWEST_LISTINGS, comparison.scenarios)
        ]
        means = [mean_interval(turns[turn].values()) for turn in shown]
        colour = INK if arm == "evolved" else "#999933"
        style, label = ("-", f"{arm} {side}") if side == comparison.role else ("--", f"{side}, facing {arm}")
        axes.plot(shown, [m.value or 0 for m in means], style, marker="o", markersize=4, color=colour, label=label)
        low, high = [m.low or m.value or 0 for m in means], [m.high or m.value or 0 for m in means]
        axes.fill_between(shown, low, high, color=colour, alpha=0.12, linewidth=0)
    axes.set(title="Prices turn by turn", xlabel="turn", ylabel="offer, as a share of the listed price")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if offers:
        axes.legend()
    return figure
