"""A sweep's HTML report, and those of its runs, to which it links."""

from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from evoemo.errors import log
from evoemo.evolution.reader import RunReader
from evoemo.reports import glossary
from evoemo.reports.figures import plot_style
from evoemo.reports.html_report import write_report
from evoemo.reports.page import write_page
from evoemo.reports.sweeps import words
from evoemo.reports.sweeps.plots import sweep_plots
from evoemo.studies.sweep_reader import SweepReader

FEWEST_IN_PARALLEL = 5  # runs; a process takes as long to start as a report to write
MOST_PROCESSES = 8


def write_sweep_report(sweep: SweepReader) -> Path:
    sweep.require_results()
    log.info("Writing the reports of %d runs, which take a few seconds each.", len(sweep.runs))
    processes = 1 if len(sweep.runs) < FEWEST_IN_PARALLEL else min(cpu_count(), MOST_PROCESSES)
    Parallel(processes)(delayed(_write_run)(run.folder.path.resolve()) for run in sweep.runs)
    terms = glossary.define_terms([run.experiment for run in sweep.runs])
    with plot_style():
        figures = sweep_plots(sweep)
        return write_page(
            sweep.path,
            "sweep.html",
            figures,
            sweep.vocabulary,
            name=sweep.name,
            sweep=sweep,
            sweep_words=words,
            terms=terms,
        )


def _write_run(path: Path) -> None:
    write_report(RunReader(path))
