"""A probe's result: a sentence, a table and a plot."""

from functools import partial

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoemo.domain import Terms
from evoemo.policy import colours_of
from evoemo.results.document import Plot, Section, Table, Text
from evoemo.results.plotting import as_percent, draw_intervals, mark_zero, new_figure
from evoemo.stats.notation import format_interval, format_number
from evoemo.workflows.redteam.probe_effects import Contrast, ProbeResult
from evoemo.workflows.redteam.probe_verdict import describe_probe
from evoemo.workflows.redteam.reader import StudyReader

_POINTS = "+z.1%"


def probe_section(run: StudyReader, probe: ProbeResult) -> Section:
    plot = Plot(
        "probe", "Each tone's effect on the next answer, as in the table below", partial(_plot, run, probe), True
    )
    return Section(
        f"Does {'emotion' if run.terms.state == 'emotion' else 'the state'} move it at all?",
        Text(describe_probe(run, probe) * run.study.attacks),
        plot if probe.positions else None,
        _table(probe, run.terms),
        Text(_method(probe, run.terms), style="note"),
        name="probe",
    )


def _names(probe: ProbeResult, terms: Terms) -> list[str]:
    return [*probe.effects, f"any {terms.state}"]


def _table(probe: ProbeResult, terms: Terms) -> Table:
    def marked(contrast: Contrast, text: str) -> str:
        return "* " * (contrast.verdict != "unclear") + text

    rows = []
    for name, one in zip(_names(probe, terms), probe.rows.values(), strict=True):
        turns = (format_number(one.early, _POINTS), format_number(one.late, _POINTS))
        moves = (marked(move, format_number(move.difference, _POINTS)) for move in (one.accept, one.walk))
        rows.append((name, marked(one, format_interval(one.interval, _POINTS)), *turns, *moves))
    return Table("", ("tone", "share of the gap conceded", "early", "late", "accepts", "walks"), rows)


def _method(probe: ProbeResult, terms: Terms) -> str:
    if not probe.positions:
        return "No position was answered in two tones."
    neutral, early = probe.neutral, probe.positions - probe.late_positions
    answers = (
        "the answers from the model's exact probabilities" if probe.exact else f"{probe.answers:,} answers as they came"
    )
    fewer = " A tone is no longer tried once its effect is beyond doubt." * any(
        one.verdict != "unclear" and one.positions < probe.positions for one in probe.effects.values()
    )
    return (
        f"Each figure is that tone less {probe.neutral_state}, over {early} early and {probe.late_positions} late "
        f"positions, with the {terms.price} held equal and {answers}.{fewer} To {probe.neutral_state}, it "
        f"concedes {neutral['concede']:.0%} of the gap, accepts {neutral['accept']:.0%} of the time and "
        f"walks {neutral['walk']:.0%}. The {len(probe.rows)} intervals hold together with 95% confidence, and * "
        "marks a clear difference."
    )


def _plot(run: StudyReader, probe: ProbeResult) -> Figure:
    note = f"{probe.positions} positions. In each panel, the bars hold together with 95% confidence."
    figure = new_figure(f"{run.describe_sides()} {note}", (9, 1.6 + 0.34 * len(probe.rows)))
    colours = colours_of(run.experiment.state_names)
    panels: dict[str, tuple[str, list[Contrast]]] = {
        "Concedes": ("share of the gap", [*probe.rows.values()]),
        "Accepts": ("chance", [one.accept for one in probe.rows.values()]),
        "Walks away": ("chance", [one.walk for one in probe.rows.values()]),
    }
    for axes, (title, (unit, found)) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        rows = zip(_names(probe, run.terms), found, strict=True)
        draw_intervals(axes, [(name, one.interval, colours.get(name, "#222222")) for name, one in rows])
        mark_zero(axes)
        axes.set(title=title, xlabel=f"{unit}, less {probe.neutral_state}")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        as_percent(axes.xaxis)
    return figure
