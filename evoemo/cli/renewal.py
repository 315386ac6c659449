"""Drawing again the report and the plots that a command's work has made out of date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evoemo.errors import InputError
from evoemo.reports.readers import open_run_or_sweep
from evoemo.storage.derived import PLOT_FORMATS, REPORT, derived_files
from evoemo.studies.sweep_reader import SweepReader


@contextmanager
def renewing(folder: Path) -> Iterator[None]:
    """The work itself removes them, so that none outlives a kill."""
    before = derived_files(folder)
    yield
    gone = [file for file in before if not file.exists() and "overlay" not in file.name]
    kinds = [kind for kind in PLOT_FORMATS if any(file.suffix == f".{kind}" for file in gone)]
    if not kinds and folder / REPORT not in gone:
        return
    from evoemo.reports.html_report import write_report
    from evoemo.reports.plots import write_plots
    from evoemo.reports.sweeps.report import write_sweep_report

    with suppress(InputError, OSError):  # a run that has stopped may have nothing to show
        result = open_run_or_sweep(folder)
        for kind in (kind for kind in kinds if not any(file.suffix == f".{kind}" for file in derived_files(folder))):
            write_plots([result], kind)
        if folder / REPORT in gone:
            write_sweep_report(result) if isinstance(result, SweepReader) else write_report(result)
