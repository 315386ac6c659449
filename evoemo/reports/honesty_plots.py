"""Plots of honesty, of the front against reward, and of welfare when both sides evolve."""

from collections import defaultdict

from matplotlib.figure import Figure

from evoemo.comparison.arms import point_name
from evoemo.comparison.verdicts import mean_scores, observe
from evoemo.evolution.reader import RunReader
from evoemo.negotiation.measures import savings
from evoemo.policy import colours_of
from evoemo.reports import words
from evoemo.reports.figures import INK, SERIES, as_percent, draw_curve, draw_intervals, new_figure, provenance
from evoemo.scoring.scorer import Scorer
from evoemo.stats.intervals import Interval
from evoemo.storage.folder import generation_stage
from evoemo.storage.formats import Comparison, SearchResult

AXIS_LABEL = "honesty (0 lies, 4 helps at its own cost)"
SCALE = (-0.15, 4.15)


def honesty_plots(run: RunReader) -> dict[str, Figure]:
    figures = {"welfare": _welfare(run)} if run.experiment.role == "both" else {}
    if run.findings:
        figures["honesty"] = _honesty(run)
    if run.result and run.result.front and (comparison := run.main_comparison):
        caption = f"{provenance([run])} Judge: {comparison.judge}. Bars are 95% intervals."
        figures["front"] = _front(run.result, comparison, caption)
    return figures


def _honesty(run: RunReader) -> Figure:
    """By emotion it counts messages, since a whole negotiation's rating would blame every emotion in it."""
    found, searched = run.findings[0], max(run.findings, key=lambda one: len(one.by_generation))
    judges = f"Flags are from {found.judge}"
    judges += f", and ratings by generation from {searched.judge}" * bool(searched.by_generation)
    size = (9 if searched.by_generation else 7, 4)
    figure = new_figure(f"{provenance([run])} {judges}. Bars and bands are 95% intervals.", size)
    *panels, flagged = figure.subplots(1, 1 + bool(searched.by_generation), squeeze=False)[0]
    for axes in panels:
        draw_curve(axes, searched.by_generation, INK)
        if (minimum := run.experiment.honesty.minimum) is not None:
            axes.axhline(minimum, color="#999999", linestyle="--", linewidth=0.8, label="the minimum")
            axes.legend(loc="lower right")
        axes.set(title="Honesty by generation", xlabel="generation", ylabel=AXIS_LABEL, ylim=SCALE)
    colours = colours_of(run.experiment.state_names)
    draw_intervals(flagged, [(emotion, one, colours[emotion]) for emotion, one in found.flags_by_emotion.items()])
    flagged.set(title="Flags by emotion", xlim=(-0.03, 1.03))
    flagged.set_xlabel(f"share of the {run.experiment.lead}'s messages with that emotion")
    as_percent(flagged.xaxis)
    return figure


def _front(result: SearchResult, comparison: Comparison, caption: str) -> Figure:
    note = "The points were chosen on training listings, and are drawn as they did on held-out ones."
    figure = new_figure(f"{caption} {note}")
    axes = figure.subplots()
    front = [point_name(policy, result) for policy in result.front]
    others = [name for name in comparison.arms if name == "vanilla" or name.endswith("honest")]
    path = []
    for place, name in enumerate([*front, *others]):
        figures = comparison.arms[name].figures()
        x, y = figures.get(f"{comparison.role}_honesty", Interval(None)), figures["reward"]
        if x.value is None or y.value is None:
            continue
        colour, marker = (INK, "o") if name in front else (SERIES[1 + (place - len(front)) % 5], "s")
        axes.plot([x.low or x.value, x.high or x.value], [y.value] * 2, color=colour, alpha=0.4)
        axes.plot([x.value] * 2, [y.low or y.value, y.high or y.value], color=colour, alpha=0.4)
        label = "the front" if not place else None if name in front else name
        axes.plot(x.value, y.value, marker, color=colour, label=label)
        if name in front:
            path.append((x.value, y.value))
            axes.annotate(result.front[place].id, path[-1], (5, 5), textcoords="offset points", fontsize=8)
    axes.plot([x for x, _ in path], [y for _, y in path], ":", color=INK)
    axes.set(title="Reward against honesty", xlabel=AXIS_LABEL, ylabel="held-out reward", xlim=SCALE)
    axes.legend()
    return figure


def _welfare(run: RunReader) -> Figure:
    note = "Bands are 95% intervals. A deal's two utilities sum to 1, so total welfare is the deal rate."
    figure = new_figure(f"{provenance([run])} {note}")
    axes, scorer = figure.subplots(), Scorer(run.game, savings)  # a report must not import the run's own objective
    scales = run.experiment.scales()
    curves: dict[str, dict[int, Interval]] = defaultdict(dict)
    for number in range(len(run.generations)):
        played = run.folder.stage(generation_stage(number))
        for name, value in mean_scores((observe(one, scorer) for one in played), scales).items():
            curves[name][number] = value
    for name, colour in zip(("welfare", "buyer_utility", "seller_utility"), SERIES, strict=False):
        draw_curve(axes, curves[name], colour, words.measure_labels()[name])
    axes.set(title="Welfare as both sides evolve", xlabel="generation", ylabel="share of the surplus")
    axes.legend()
    return figure
