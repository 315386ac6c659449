"""Plots of what a run has learned of each emotion."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoemo.evolution.reader import RunReader
from evoemo.policy import colours_of
from evoemo.reports import effect_words
from evoemo.reports.figures import draw_intervals, grid_scale, label_grid, new_figure, provenance
from evoemo.search.effects import Effect, Effects
from evoemo.search.move_effects import MoveEffects
from evoemo.stats.intervals import Interval

PER = 1000  # a grid's figures are thousandths, to fit their cells


def effect_plots(run: RunReader) -> dict[str, Figure]:
    moves = run.move_effects
    figures = {"moves": _moves(run, moves)} if moves and (moves.other or moves.own) else {}
    if (learned := run.effects) is None:
        return figures
    caption = f"{provenance([run])} {effect_words.effects_note(learned)} Boxed cells are clear; the rest may be noise."
    figures["effects"] = _emotions(learned, caption, states := run.experiment.state_names)
    if run.experiment.search.reactive or any(one.clear for one in learned.reactions):
        figures["reactions"] = new_figure(caption, (7 * grid_scale(states), 5.2))
        _grid(figures["reactions"].subplots(), learned.reactions, "Extra reward with a cue, in thousandths", "cue")
    return figures


def _moves(run: RunReader, found: MoveEffects) -> Figure:
    states, sides = run.experiment.state_names, effect_words.move_sides(found, run.experiment.lead)
    figure = new_figure(f"{provenance([run])} {effect_words.moves_note(found)}", (10, 6 * grid_scale(states)))
    colours = colours_of(states)
    moves = {move: label for move, label in effect_words.MOVE_LABELS.items() if move in found.other | found.own}
    panels = figure.subplots(len(sides), len(moves), sharex="col", sharey=True, squeeze=False)
    for row, (title, side) in zip(panels, sides.items(), strict=True):
        for axes, (move, label) in zip(row, moves.items(), strict=True):
            known = {e.emotion: Interval(100 * e.effect, 100 * e.low, 100 * e.high) for e in side.get(move, ())}
            draw_intervals(axes, [(state, known.get(state, Interval(None)), colours[state]) for state in states])
            for one in (one for one in side.get(move, ()) if one.clear):
                axes.text(100 * one.effect, states.index(one.emotion), "*", ha="center", va="bottom")
            axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
            axes.locator_params(axis="x", nbins=4)
            axes.set(title=label)
        row[0].set_ylabel(title)
    for axes in panels[-1]:
        axes.set_xlabel("percentage points")
    return figure


def _emotions(learned: Effects, caption: str, states: Sequence[str]) -> Figure:
    scale, colours = grid_scale(states), colours_of(states)
    figure = new_figure(caption, (10 * scale, 5 * scale))
    axes, grid = figure.subplots(1, 2, width_ratios=[0.7, 1])
    draw_intervals(axes, [(e.emotion, Interval(e.effect, e.low, e.high), colours[e.emotion]) for e in learned.emotions])
    axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set(title="Each emotion", xlabel="reward, against a random emotion")
    axes.locator_params(axis="x", nbins=4)
    _grid(grid, learned.transitions, "Extra reward after an emotion, in thousandths", "emotion before")
    return figure


def _grid(axes: Axes, cells: Sequence[Effect], title: str, rows: str) -> None:
    states = [*dict.fromkeys(one.emotion for one in cells)]
    values = PER * np.array([one.effect for one in cells]).reshape(-1, len(states))
    reach = 1.6 * PER * max(1e-6, *(max(-one.low, one.high) for one in cells))
    axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
    texts = ((f"{round(PER * one.effect):+d}\n±{PER * (one.high - one.effect):.0f}", one.clear) for one in cells)
    label_grid(axes, [one.given or "" for one in cells[:: len(states)]], states, texts)
    axes.set(title=title, xlabel="emotion shown", ylabel=rows)
