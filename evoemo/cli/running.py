"""The commands that play negotiations."""

import shlex
from pathlib import Path

import typer

from evoemo.cli import display
from evoemo.cli.arguments import overrides, run_folder
from evoemo.cli.progress import progress
from evoemo.cli.terminal import emit_json, err, say
from evoemo.errors import InputError
from evoemo.runs import comparing, starting
from evoemo.runs.folder import Folder
from evoemo.runs.formats import StatusFile
from evoemo.runs.loading import load_experiment
from evoemo.runs.run import Records

STOPPED = 3


def evolve(experiment: str, out: Path | None, changes: list[str] | None, json: bool) -> None:
    loaded = load_experiment(experiment, overrides(changes))
    folder = starting.new_folder(loaded.name, out)
    with progress() as meter:
        ended = starting.start(loaded, folder, meter)
    _conclude(folder, ended, json)


def resume(run: Path | None, changes: list[str] | None, json: bool) -> None:
    folder = run_folder(run)
    with progress() as meter:
        ended = starting.resume(folder, overrides(changes), meter)
    _conclude(folder, ended, json)


def _conclude(folder: Folder, ended: StatusFile, json: bool) -> None:
    records = Records(folder.path)
    records.status = ended
    if json:
        emit_json(records.summary())
    exit_if_stopped(ended, "resume", folder.path)
    if not json:
        display.show_run(records)
    from evoemo.reports.plots import write_plots

    write_plots([records])
    say(f"\nThe policy is in {folder.best}, with its plots beside it.", console=err)
    say(f"To set it against all baselines: evoemo compare {shlex.quote(str(folder.path))}", console=err)


def exit_if_stopped(ended: StatusFile, command: str, path: Path, changes: list[str] | None = None) -> None:
    if ended.status == "stopped":
        kept = [
            part for change in changes or () if not change.startswith("limits.dollars") for part in ("--set", change)
        ]
        say(f"Stopped. {ended.reason}", "yellow", err)
        say(
            f"All work is kept. Then go on with: {shlex.join(['evoemo', *command.split(), str(path), *kept])}",
            console=err,
        )
        raise typer.Exit(STOPPED)


def compare(run: str | None, out: Path | None, changes: list[str] | None, json: bool) -> None:
    with progress() as meter:
        if run is None or Path(run).is_dir() or (len(Path(run).parts) > 1 and not Path(run).is_file()):
            if out:
                raise InputError("--out is for comparing an experiment's baselines. A run keeps its own comparisons.")
            folder = run_folder(Path(run) if run else None)
            compared = comparing.compare_run(folder, overrides(changes), meter)
        else:
            loaded, changes = load_experiment(run, overrides(changes)), None
            folder = starting.new_folder(f"{loaded.name}-baselines", out)
            compared = comparing.compare_baselines(loaded, folder, meter)
    if json:
        emit_json(compared.summary())
    elif compared.comparison:
        display.show_comparison(compared.comparison, compared.looks)
    exit_if_stopped(compared.ended, "compare", folder.path, changes)


def chips(run: str, games: int, colours: int | None, out: Path | None, changes: list[str] | None, json: bool) -> None:
    given = [f"scenarios.holdout={games}", "compare.baselines=vanilla", "game=chips"]
    compare(run, out, [*given, *([f"chips.colours={colours}"] if colours else []), *(changes or ())], json)


def sweep(experiment: str, out: Path | None, changes: list[str] | None, simulated: bool, json: bool) -> None:
    from evoemo.reports.sweep import write_sweep
    from evoemo.runs.sweep import run_sweep

    with progress() as meter:
        swept = run_sweep(experiment, out, overrides(changes), simulated, meter)
    if json:
        emit_json(swept.summary())
    elif swept.cells:
        display.show_sweep(swept)
    if swept.cells:
        say(f"Wrote {', '.join(map(str, write_sweep(swept)))}.", console=err)
    exit_if_stopped(swept.ended, "sweep", swept.path)
