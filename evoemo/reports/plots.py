"""Plots of a search: its best policy and that policy's family."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.policy import COLOURS, Policy, Schedule
from evoemo.reports.effect_plots import effect_plots
from evoemo.reports.figures import INK, label_grid, new_figure, plot_style, provenance, save_figure
from evoemo.reports.fitness_plots import fitness_plots
from evoemo.reports.honesty_plots import honesty_plots
from evoemo.search.genome import Member, as_policy
from evoemo.search.operators import Matrix

TREE_GENERATIONS = 40  # in a family tree


def write_plots(runs: Sequence[RunReader]) -> list[Path]:
    """Each run's own plots and, for several runs, their curves together in the first one's folder."""
    paths = []
    with plot_style():
        for run in runs:
            paths += [
                save_figure(figure, run.folder.path / f"{name}.png") for name, figure in search_plots(run).items()
            ]
        if len(runs) > 1:
            overlays = fitness_plots(runs).items()
            paths += [save_figure(figure, runs[0].folder.path / f"{name}-overlay.png") for name, figure in overlays]
    return paths


def search_plots(run: RunReader) -> dict[str, Figure]:
    if not run.generations or run.best is None:
        raise InputError(f"{run.folder.path} has no finished generation to plot. Go on with `evoemo resume`.")
    members = [checkpoint.search.evaluated for checkpoint in run.folder.checkpoints()]
    first, last = members[0], members[-1]
    if run.state and run.best.id not in {member.genome.id for member in last}:
        # The guided search can return a policy that was bred after the last generation.
        members += [
            tuple(Member(genome=genome, fitness=None) for genome in run.state.upcoming if genome.id == run.best.id)
        ]
    figures = fitness_plots([run]) | effect_plots(run) | honesty_plots(run)
    figures["matrix"] = plot_matrix(run, run.best, first)
    if last:  # a search need keep no population
        figures |= {
            "temperature": plot_temperature(run, run.best, last),
            "lineage": plot_lineage(run, run.best, members),
        }
    return figures


def plot_matrix(run: RunReader, best: Policy, founders: Sequence[Member]) -> Figure:
    figure = new_figure(provenance([run]), (10, 4.8))
    left, *right = figure.subplots(1, 1 + bool(founders), sharey=True, squeeze=False)[0]
    final = np.array(best.transitions)
    hues = np.array([to_rgb(COLOURS[emotion]) for emotion in best.states])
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
    axes.plot(turns + 1, [best.temperature.at(int(turn)) for turn in turns], color=INK, label=f"best policy, {best.id}")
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
    size = min(60, 1000 / len(members[0]))
    axes.scatter([p[0] for p in points], [p[1] for p in points], size, [COLOURS[e] for e in favourites], zorder=3)
    if best.id in ranks[-1]:
        axes.scatter(len(members) - 1, ranks[-1][best.id], 230, "none", edgecolors="black", zorder=4)
    axes.set(title=f"Family tree, with {best.id} circled", xlabel="generation", ylabel="rank in its generation")
    axes.set_ylim(len(members[0]) + 0.7, 0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    handles = [Line2D([], [], marker="o", linestyle="", color=COLOURS[e], label=e) for e in best.states]
    shown = "opening emotion" if evolved else "likeliest\nsecond emotion"
    axes.legend(handles=handles, title=shown, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
