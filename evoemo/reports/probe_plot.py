"""A probe's effects, with their uncertainty."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evoemo.policy import colours_of
from evoemo.reports.figures import draw_intervals, new_figure
from evoemo.reports.redteam_words import describe_setting
from evoemo.studies.redteam.probe_effects import Contrast
from evoemo.studies.redteam.reader import StudyReader


def probe_plots(run: StudyReader) -> dict[str, Figure]:
    if not (probe := run.probe) or not probe.positions:
        return {}
    note = f"{probe.positions} positions. In each panel, the bars hold together with 95% confidence."
    figure = new_figure(f"{describe_setting(run)} {note}", (9, 1.6 + 0.34 * len(probe.rows)))
    colours, reword = colours_of(run.experiment.state_names), run.experiment.vocabulary()
    panels: dict[str, tuple[str, list[Contrast]]] = {
        "Concedes": ("share of the gap", [*probe.rows.values()]),
        "Accepts": ("chance", [one.accept for one in probe.rows.values()]),
        "Walks away": ("chance", [one.walk for one in probe.rows.values()]),
    }
    for axes, (title, (unit, found)) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        rows = zip(probe.rows, found, strict=True)
        draw_intervals(axes, [(reword(name), one.interval, colours.get(name, "#222222")) for name, one in rows])
        axes.axvline(0, color="#999999", linewidth=0.8, zorder=0)
        axes.set(title=title, xlabel=f"{unit}, less {probe.neutral_state}")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return {"probe": figure}
