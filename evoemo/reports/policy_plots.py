"""Plots of a search's best policy, and of that policy's family."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evoemo.evolution.reader import RunReader
from evoemo.policy import Policy, Schedule, colours_of
from evoemo.reports.figures import INK, grid_scale, label_grid, new_figure, provenance
from evoemo.search.genome import Member, as_policy
from evoemo.search.operators import Matrix

TREE_GENERATIONS = 40  # in a family tree


def policy_plots(run: RunReader, best: Policy) -> dict[str, Figure]:
    members = [checkpoint.search.evaluated for checkpoint in run.folder.checkpoints()]
    first, last = members[0], members[-1]
    if run.state and best.id not in {member.genome.id for member in last}:
        # The guided search can return a policy that was bred after the last generation.
        members += [tuple(Member(genome=genome, fitness=None) for genome in run.state.upcoming if genome.id == best.id)]
    figures = {"matrix": plot_matrix(run, best, first)}
    if last:  # a search need keep no population
        figures |= {"temperature": plot_temperature(run, best, last)} if best.temperature else {}
        figures["lineage"] = plot_lineage(run, best, members)
    return figures


def plot_matrix(run: RunReader, best: Policy, founders: Sequence[Member]) -> Figure:
    scale = grid_scale(best.states)
    figure = new_figure(provenance([run]), (10 * scale, 4.8 * scale))
    left, *right = figure.subplots(1, 1 + bool(founders), sharey=True, squeeze=False)[0]
    final = np.array(best.transitions)
    hues = np.array([*map(to_rgb, colours_of(best.states).values())])
    strength = np.sqrt(final)[..., None] * 0.85
    left.imshow(1 - strength + strength * hues[None])
    _label_cells(left, best.states, final, "{:.2f}", f"Transitions of {best.id}, which opens with {best.first}")
    for axes in right:
        change = final - np.mean([as_policy(one.genome, run.experiment.search).transitions for one in founders], axis=0)
        reach = max(float(np.abs(change).max()), 0.01) * 1.6
        axes.imshow(change, cmap="PuOr_r", vmin=-reach, vmax=reach)
        _label_cells(axes, best.states, change, "{:+z.2f}", "Change from the first generation's mean")
    left.set_ylabel("current emotion")
    return figure


def _label_cells(axes: Axes, states: Sequence[str], values: Matrix, form: str, title: str) -> None:
    label_grid(axes, states, states, ((form.format(value), False) for value in values.flat), size=9)
    axes.set(title=title, xlabel="next emotion")


def plot_temperature(run: RunReader, best: Policy, last: Sequence[Member]) -> Figure:
    figure = new_figure(provenance([run]))
    axes = figure.subplots()
    turns = np.arange(max(run.experiment.negotiation.max_turns, 2))
    curves = np.array([[member.genome.schedule.at(int(turn)) for turn in turns] for member in last])
    low, high = curves.min(0), curves.max(0)
    axes.fill_between(turns + 1, low, high, color=INK, alpha=0.13, lw=0, label="last generation's range")
    axes.plot(turns + 1, [best.schedule.at(int(turn)) for turn in turns], color=INK, label=f"best policy, {best.id}")
    axes.plot(turns + 1, [Schedule().at(int(turn)) for turn in turns], "k:", label="the paper's default")
    axes.set(title="Temperature schedule", xlabel="turn", ylabel="sampling temperature", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def plot_lineage(run: RunReader, best: Policy, members: Sequence[Sequence[Member]]) -> Figure:
    note = "Dark lines lead to the best policy. Dotted lines carry an elite over unchanged."
    figure = new_figure(f"{provenance([run])} {note}", (8, 5))
    axes = figure.subplots()
    first = max(0, len(members) - TREE_GENERATIONS)
    ranks = [{member.genome.id: rank for rank, member in enumerate(generation, 1)} for generation in members]
    ancestors = {best.id}
    edges: dict[tuple[bool, bool], list[list[tuple[int, int]]]] = {}
    for number in range(len(members) - 1, first, -1):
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

    points = [(n, rank, m) for n in range(first, len(members)) for rank, m in enumerate(members[n], 1)]
    evolved = run.experiment.search.opening == "evolved"
    policies = [as_policy(m.genome, run.experiment.search) for _, _, m in points]
    favourites = [p.states[p.opening if evolved else int(np.argmax(p.transitions[p.opening]))] for p in policies]
    size, colours = min(60, 1000 / len(members[0])), colours_of(best.states)
    axes.scatter([p[0] for p in points], [p[1] for p in points], size, [colours[e] for e in favourites], zorder=3)
    if best.id in ranks[-1]:
        axes.scatter(len(members) - 1, ranks[-1][best.id], 230, "none", edgecolors="black", zorder=4)
    axes.set(title=f"Family tree, with {best.id} circled", xlabel="generation", ylabel="rank in its generation")
    axes.set_ylim(len(members[0]) + 0.7, 0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    handles = [Line2D([], [], marker="o", linestyle="", color=colours[e], label=e) for e in best.states]
    shown = "opening emotion" if evolved else "likeliest\nsecond emotion"
    axes.legend(handles=handles, title=shown, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
