"""Plots of a search's population: its winner's matrix, and its family tree."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evoemo.policy import Policy, colours_of
from evoemo.policy.states import state_noun
from evoemo.results.document import Plot, Section, Table
from evoemo.results.plotting import grid_scale, label_grid, new_figure
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.search.breeding.operators import Matrix
from evoemo.search.settings import SearchSettings

TREE_GENERATIONS = 40
Generations = Mapping[int, Sequence[Member]]  # by number, each with its best first


def matrix_blocks(best: Policy, founders: Sequence[Policy], caption: str) -> tuple[Plot, Section]:
    rows = [(state, *(f"{p:.2f}" for p in row)) for state, row in zip(best.states, best.transitions, strict=True)]
    description = "The transition matrix, and how it moved during the search"
    return (
        Plot("matrix", description, partial(_matrix, best, founders, caption), True),
        Section("The matrix as a table", Table("", ("from \\ to", *best.states), rows), folded=True),
    )


def lineage_section(read: Callable[[], Generations], best: Policy, settings: SearchSettings, caption: str) -> Section:
    plot = Plot("lineage", "The family tree of all policies", lambda: _lineage(read(), best, settings, caption))
    return Section("Lineage", plot, folded=True)


def _matrix(best: Policy, founders: Sequence[Policy], caption: str) -> Figure:
    scale = grid_scale(best.states)
    figure = new_figure(caption, (10 * scale, 4.8 * scale))
    left, *right = figure.subplots(1, 1 + bool(founders), sharey=True, squeeze=False)[0]
    final = np.array(best.transitions)
    hues = np.array([*map(to_rgb, colours_of(best.states).values())])
    strength = np.sqrt(final)[..., None] * 0.85
    left.imshow(1 - strength + strength * hues[None])
    _label_cells(left, best.states, final, "{:.2f}", f"Transitions of {best.id}, which opens with {best.first}")
    for axes in right:
        change = final - np.mean([one.transitions for one in founders], axis=0)
        reach = max(float(np.abs(change).max()), 0.01) * 1.6
        axes.imshow(change, cmap="PuOr_r", vmin=-reach, vmax=reach)
        _label_cells(axes, best.states, change, "{:+z.2f}", "Change from the first generation's mean")
    left.set_ylabel(f"current {state_noun(best.states)}")
    return figure


def _label_cells(axes: Axes, states: Sequence[str], values: Matrix, form: str, title: str) -> None:
    label_grid(axes, states, states, ((form.format(value), False) for value in values.flat), size=9)
    axes.set(title=title, xlabel=f"next {state_noun(states)}")


def _lineage(members: Generations, best: Policy, settings: SearchSettings, caption: str) -> Figure:
    note = "Dark lines lead to the best policy. Dotted lines carry an elite over unchanged."
    figure = new_figure(f"{caption} {note}", (8, 5))
    axes = figure.subplots()
    last = max(members)
    first = max(min(members), last + 1 - TREE_GENERATIONS)
    ranks = {n: {member.genome.id: rank for rank, member in enumerate(own, 1)} for n, own in members.items()}
    ancestors = {best.id}
    edges: dict[tuple[bool, bool], list[list[tuple[int, int]]]] = {}
    for number in range(last, first, -1):
        before: set[str] = set()
        for member in members[number]:
            genome = member.genome
            elite, leads = genome.born < number, genome.id in ancestors
            for parent in [genome.id] if elite else genome.parents:
                ends = [(number - 1, ranks[number - 1][parent]), (number, ranks[number][genome.id])]
                edges.setdefault((leads, elite), []).append(ends)
                before |= {parent} if leads else set()
        ancestors = before
    for (leads, elite), segments in sorted(edges.items()):
        colour, style = "#222222" if leads else "#d5d5d5", ":" if elite else "-"
        axes.add_collection(LineCollection(segments, colors=colour, linestyles=style, linewidths=1.1 if leads else 0.6))

    points = [(n, rank, m) for n in range(first, last + 1) for rank, m in enumerate(members[n], 1)]
    evolved = settings.opening == "evolved"
    policies = [as_policy(m.genome, settings) for _, _, m in points]
    favourites = [p.states[p.opening if evolved else int(np.argmax(p.transitions[p.opening]))] for p in policies]
    size, colours = min(60, 1000 / len(members[first])), colours_of(best.states)
    axes.scatter([p[0] for p in points], [p[1] for p in points], size, [colours[e] for e in favourites], zorder=3)
    if best.id in ranks[last]:
        axes.scatter(last, ranks[last][best.id], 230, "none", edgecolors="black", zorder=4)
    axes.set(title=f"Family tree, with {best.id} circled", xlabel="generation", ylabel="rank in its generation")
    axes.set_ylim(len(members[first]) + 0.7, 0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    handles = [Line2D([], [], marker="o", linestyle="", color=colours[e], label=e) for e in best.states]
    noun = state_noun(best.states)
    shown = f"opening {noun}" if evolved else f"likeliest\nsecond {noun}"
    axes.legend(handles=handles, title=shown, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
