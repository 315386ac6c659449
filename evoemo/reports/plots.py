"""Which plots a run or a sweep has, and writing them as files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.experiment.schema import shared_vocabulary
from evoemo.reports.comparison_plots import comparison_plots
from evoemo.reports.effect_plots import effect_plots
from evoemo.reports.expression_plot import expression_plots
from evoemo.reports.figures import plot_style, reword_figures, save_figure
from evoemo.reports.fitness_plots import fitness_plots
from evoemo.reports.honesty_plots import honesty_plots
from evoemo.reports.policy_plots import policy_plots
from evoemo.reports.probe_plot import probe_plots
from evoemo.reports.readers import Readable, folder_of
from evoemo.reports.sweeps.plots import sweep_plots
from evoemo.reports.training_plots import training_plots
from evoemo.studies.redteam.reader import StudyReader
from evoemo.studies.sweep_reader import SweepReader
from evoemo.training.reader import AnyReader, TrainingReader


def run_plots(run: AnyReader) -> dict[str, Figure]:
    if isinstance(run, TrainingReader):
        return training_plots(run)
    figures = probe_plots(run) if isinstance(run, StudyReader) else {}
    if run.generations and run.best:
        figures |= fitness_plots([run]) | effect_plots(run) | policy_plots(run, run.best)
    figures |= honesty_plots(run) | expression_plots(run) | comparison_plots(run)
    return reword_figures(figures, run.experiment.vocabulary())


def write_plots(results: Sequence[Readable], kind: str = "png") -> list[Path]:
    """Each one's own plots and, for several searches, their curves together in the first one's folder."""
    paths = []
    with plot_style():
        for one in results:
            figures = sweep_plots(one) if isinstance(one, SweepReader) else run_plots(one)
            if not figures and type(one) is RunReader:
                raise InputError(f"{folder_of(one)} has no finished generation to plot. Go on with `evoemo resume`.")
            paths += _save(figures, folder_of(one), f".{kind}")
        if len(searches := [one for one in results if isinstance(one, RunReader) and one.generations]) > 1:
            figures = reword_figures(fitness_plots(searches), shared_vocabulary(one.experiment for one in searches))
            paths += _save(figures, searches[0].folder.path, f"-overlay.{kind}")
    return paths


def _save(figures: Mapping[str, Figure], folder: Path, ending: str) -> list[Path]:
    return [save_figure(figure, folder / f"{name}{ending}") for name, figure in figures.items()]
