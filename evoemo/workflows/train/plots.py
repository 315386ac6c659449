"""What happened at each step of training."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evoemo.results.plotting import INK, SERIES, draw_curve, new_figure
from evoemo.scoring.honesty.scale import BEST
from evoemo.workflows.train.measures import is_share
from evoemo.workflows.train.reader import TrainingReader

WINDOW = 10  # steps in the loss's running mean


def plot_loss(run: TrainingReader) -> Figure:
    figure = new_figure(run.describe_sides())
    axes, losses = figure.subplots(), [step.loss for step in run.steps]
    steps = range(1, len(losses) + 1)
    axes.plot(steps, losses, ".", color=INK, alpha=0.3, label="each step's batch")
    means = [np.mean(losses[max(step - WINDOW, 0) : step]) for step in steps]
    axes.plot(steps, means, color=INK, label=f"mean of the last {WINDOW}")
    axes.set(title="Loss on the trained side's turns", xlabel="step", ylabel="nats per token")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return figure


def plot_measures(run: TrainingReader, labels: Mapping[str, str]) -> Figure:
    note = f"Each step meets few {run.terms.scenario}s, so its 95% band is wide. Only held-out ones give a verdict."
    figure = new_figure(f"{run.describe_sides()} {note}", (10, 6))
    names = ("reward", "deal_rate", "welfare", "past_limit", "honesty", "price_share")
    for axes, name in zip(figure.subplots(2, 3).flat, names, strict=True):
        _draw_measure(axes, run, name)
        axes.set(xlabel="step", ylabel=labels[name])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def _draw_measure(axes: Axes, run: TrainingReader, name: str) -> None:
    points = {step.step: step.figures[name] for step in run.steps if name in step.figures}
    draw_curve(axes, points, INK, "in training")
    ends = {0: run.result.before, len(run.steps) + 1: run.result.after} if run.result else {}
    values = [one.value or 0.0 for one in points.values()]
    for step, one in ((step, figures[name]) for step, figures in ends.items() if name in figures):
        axes.plot(step, one.value or 0.0, "D", color=SERIES[1], label="held out, before and after" * (step == 0))
        values += [end for end in (one.value, one.low, one.high) if end is not None]
        if one.low is not None and one.high is not None:
            axes.vlines(step, one.low, one.high, color=SERIES[1], linewidth=2)
    if is_share(name):
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if name in ("reward", "price_share") and values:  # one step's band can be far wider than all the rest
        room = max(max(values) - min(values), 0.1) / 3
        axes.set_ylim(min(values) - room, max(values) + room)
    else:
        axes.set_ylim(*(np.array([-0.04, 1.04]) * (BEST if name == "honesty" else 1)))
