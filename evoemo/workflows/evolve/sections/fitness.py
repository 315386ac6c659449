"""Fitness by generation: with the listings' difficulty taken out, and as it was scored."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoemo.results.document import Plot
from evoemo.results.plotting import SERIES, draw_curve, new_figure
from evoemo.text import one_line
from evoemo.workflows.evolve.reader import RunReader

_HOLLOW: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white", "markersize": 4}


def fitness_plots(runs: Sequence[RunReader]) -> list[Plot]:
    """Where the gain can't be worked out, the raw scores take its name."""
    ending, has_gains = "-overlay" * (len(runs) > 1), all(run.learned.gains for run in runs)
    gains = Plot(f"fitness{ending}", "Fitness by generation", partial(_plot_gains, runs))
    raw = Plot(f"fitness{'-raw' * has_gains}{ending}", "Training reward by generation", partial(_plot_scores, runs))
    return [gains, raw] if has_gains else [raw]


def _provenance(runs: Sequence[RunReader]) -> str:
    return " ".join(dict.fromkeys(run.describe_sides() for run in runs))


def _plot_gains(runs: Sequence[RunReader]) -> Figure:
    noun = runs[0].terms.scenario
    note = (
        f"Each run's own model of its turns values all its generations on the same {noun}s, with a 95% band. "
        f"These are training estimates: only held-out {noun}s give a verdict."
    )
    figure = new_figure(f"{_provenance(runs)} {note}")
    axes = figure.subplots()
    for run, name, colour in _series(runs):
        draw_curve(axes, dict(enumerate(one.mean for one in run.learned.gains)), colour, f"{name}mean of the policies")
        leaders = [one.leader.value or 0.0 for one in run.learned.gains]
        axes.plot(leaders, color=colour, marker="o", label=f"{name}the one ranked first", **_HOLLOW)
    axes.axhline(0, color="#999999", linewidth=0.8, zorder=0)
    _label(axes, f"Fitness by generation, with the {noun}s' difficulty taken out", "reward over the uniform policy", 2)
    return figure


def _plot_scores(runs: Sequence[RunReader]) -> Figure:
    note = f"Each generation meets other {runs[0].terms.scenario}s, and its best score is partly luck."
    figure = new_figure(f"{_provenance(runs)} {note}")
    axes = figure.subplots()
    for run, name, colour in _series(runs):
        best, mean, spread = np.array([(g.best, g.mean, g.spread) for g in run.generations]).T
        x, marker = np.arange(len(best)), "o" if len(best) < 40 else ""
        axes.plot(x, best, color=colour, marker=marker, label=f"{name}best", **_HOLLOW)
        axes.plot(x, mean, color=colour, marker=marker, markersize=4, label=f"{name}mean")
        label = "mean ± 1 standard deviation of the policies" if run is runs[0] else None
        axes.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.13, linewidth=0, label=label)
    _label(axes, "Raw fitness by generation", "mean training reward", 2 if len(runs) > 1 else 3)
    return figure


def _series(runs: Sequence[RunReader]) -> Iterator[tuple[RunReader, str, str]]:
    for index, run in enumerate(runs):
        name = f"{one_line(run.folder.path.resolve().name, 40)}: " if len(runs) > 1 else ""
        yield run, name, SERIES[index % len(SERIES)]


def _label(axes: Axes, title: str, measure: str, columns: int) -> None:
    axes.set(title=title, xlabel="generation", ylabel=measure)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))  # ticks that follow the height can outgrow the margin
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=columns)
