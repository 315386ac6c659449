"""Writing again the report, the plots and the exports that a command's work has made out of date."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evoemo.errors import InputError, log
from evoemo.reports.formats import WRITERS
from evoemo.reports.readers import open_run_or_sweep
from evoemo.storage.derived import EXPORTS, PLOT_FORMATS, REPORT, derived_files
from evoemo.studies.sweep_reader import SweepReader
from evoemo.text import join_names


@contextmanager
def renewing(folder: Path) -> Iterator[None]:
    """The work itself removes them, so that none outlives a kill."""
    before = derived_files(folder)
    yield
    if gone := [file.name for file in before if file.parent == folder and not file.exists()]:
        with suppress(InputError, OSError):  # a run that has stopped may have nothing to show
            _write_again(folder, gone)
    if removed := [str(file) for file in before if not file.exists()]:
        log.info("Removed as out of date: %s.", join_names(removed))


def _write_again(folder: Path, names: Collection[str]) -> None:
    from evoemo.reports.html_report import write_report
    from evoemo.reports.plots import write_plots
    from evoemo.reports.sweeps.report import write_sweep_report

    result, drawn = open_run_or_sweep(folder), {file.suffix for file in derived_files(folder)}
    for kind in PLOT_FORMATS:
        if f".{kind}" not in drawn and any(name.endswith(f".{kind}") for name in names):
            write_plots([result], kind)
    if REPORT in names:
        write_sweep_report(result) if isinstance(result, SweepReader) else write_report(result)
    for layout, files in EXPORTS.items():
        if files[0] in names:
            WRITERS[layout](result, folder)
