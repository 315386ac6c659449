"""How every command that does work ends."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from typer import Exit

from evoemo.cli.terminal import emit_json, err, say, show_document
from evoemo.errors import InputError, log
from evoemo.results.renderers.registry import RENDERERS
from evoemo.storage.derived import EXPORTS, PLOT_FORMATS, derived_files
from evoemo.storage.formats import StatusFile
from evoemo.text import join_names
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.registry import open_workflow


def conclude(path: Path, ended: StatusFile, json: bool) -> None:
    result = open_workflow(path, ended)
    if json:
        emit_json(result.ending_summary())
    elif ended.status != "stopped":
        show_document(result.document())
    exit_if_stopped(ended, "resume", path)
    result.write_ending()
    code, why = result.gate()
    if code:
        if json:
            say(why, "red", err)
        raise Exit(code)


def exit_if_stopped(ended: StatusFile, command: str, path: Path, changes: list[str] | None = None) -> None:
    if ended.status == "stopped":
        kept = (("--set", change) for change in changes or () if not change.startswith("limits.dollars"))
        again = shlex.join(chain(["evoemo", *command.split(), str(path)], *kept))
        say(f"Stopped. {ended.reason}", "yellow", err)
        say(f"All work is kept. Then go on with: {again}", console=err)
        raise Exit(3)


@contextmanager
def renewing(folder: Path) -> Iterator[None]:
    """Writes again the reports, plots and exports that the work inside makes out of date.

    The work itself removes them, so that none outlives a kill.
    """
    before = derived_files(folder)
    yield
    if gone := [file.name for file in before if file.parent == folder and not file.exists()]:
        with suppress(InputError, OSError):  # a run that has stopped may have nothing to show
            _write_again(folder, gone)
    if removed := [str(file) for file in before if not file.exists()]:
        log.info("Removed as out of date: %s.", join_names(removed))


def _write_again(folder: Path, names: Collection[str]) -> None:
    result, drawn = open_workflow(folder), {file.suffix for file in derived_files(folder)}
    for kind in PLOT_FORMATS:
        if f".{kind}" not in drawn and any(name.endswith(f".{kind}") for name in names):
            result.write_plots(kind)
    for renderer in RENDERERS.values():
        if f"report.{renderer.suffix}" in names:
            result.write_report(renderer)
    for layout, files in EXPORTS.items():
        if files[0] in names:
            result.export(layout, folder)


def show_comparison(result: Evolution) -> None:
    """The tables are what was asked for, so they follow the lead."""
    from evoemo.workflows.evolve.sections.comparison import comparison_section
    from evoemo.workflows.evolve.sections.explanation import explanation_section

    comparison = result.run.main_comparison
    assert comparison  # it was chosen by its number
    show_document(
        result.document(),
        comparison_section(result.run, comparison),
        *filter(None, [explanation_section(result.run, comparison)]),
    )
