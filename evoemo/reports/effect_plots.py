"""Plots of what the guided search has learned."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoemo.evolution.reader import RunReader
from evoemo.policy.emotions import COLOURS
from evoemo.reports import policy_words
from evoemo.reports.figures import interval_row, new_figure, provenance
from evoemo.search.effects import Effect, Effects

PER = 1000  # a grid's figures are thousandths, to fit their cells


def effect_plots(run: RunReader) -> dict[str, Figure]:
    if (learned := run.effects) is None:
        return {}
    caption = f"{provenance([run])} {policy_words.effects_note(learned)} Boxed cells are clear; the rest may be noise."
    figures = {"effects": _emotions(learned, caption)}
    if run.experiment.search.reactive or any(one.clear for one in learned.reactions):
        figures["reactions"] = new_figure(caption, (7, 5.2))
        _grid(figures["reactions"].subplots(), learned.reactions, "Extra reward with a cue, in thousandths", "cue")
    return figures


def _emotions(learned: Effects, caption: str) -> Figure:
    figure = new_figure(caption, (10, 5))
    axes, grid = figure.subplots(1, 2, width_ratios=[0.7, 1])
    for row, one in enumerate(learned.emotions):
        interval_row(axes, row, one.effect, one.low, one.high, COLOURS[one.emotion])
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(learned.emotions)), [one.emotion for one in learned.emotions])
    axes.set(title="Each emotion", xlabel="reward, against a random emotion", ylim=(len(learned.emotions) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=4)
    _grid(grid, learned.transitions, "Extra reward after an emotion, in thousandths", "emotion before")
    return figure


def _grid(axes: Axes, cells: Sequence[Effect], title: str, rows: str) -> None:
    states = [*dict.fromkeys(one.emotion for one in cells)]
    values = PER * np.array([one.effect for one in cells]).reshape(-1, len(states))
    reach = 1.6 * PER * max(1e-6, *(max(-one.low, one.high) for one in cells))
    axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
    for (row, column), one in zip(np.ndindex(values.shape), cells, strict=True):
        text = f"{round(PER * one.effect):+d}\n±{PER * (one.high - one.effect):.0f}"
        box = {"facecolor": "none", "pad": 3} if one.clear else None
        axes.text(column, row, text, ha="center", va="center", fontsize=8, bbox=box)
    axes.set_xticks(range(len(states)), states, rotation=35, ha="right")
    axes.set_yticks(range(len(values)), [one.given or "" for one in cells[:: len(states)]])
    axes.set(title=title, xlabel="emotion shown", ylabel=rows)
    axes.spines[:].set_visible(False)
