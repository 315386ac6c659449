"""The commands that play negotiations."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evoemo.cli import display, redteam, training
from evoemo.cli.arguments import ExperimentName, Json, Out, RunPath, SetOptions, overrides, run_folder
from evoemo.cli.renewal import renewing
from evoemo.cli.sweep_display import show_sweep
from evoemo.cli.terminal import emit_json, err, exit_if_stopped, say, show_progress, worded_by
from evoemo.comparison.compare import compare_run
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.evolution.start import resume_run, start_baselines, start_run
from evoemo.experiment.loading import load_experiment
from evoemo.storage.folder import RunFolder, holds_study, holds_training
from evoemo.storage.formats import StatusFile
from evoemo.storage.home import latest_run, new_folder
from evoemo.studies.sweep import run_sweep


def evolve(
    experiment: ExperimentName = "default", out: Out = None, changes: SetOptions = None, json: Json = False
) -> None:
    loaded = load_experiment(experiment, overrides(changes))
    folder = new_folder(loaded.name, out)
    with show_progress() as progress:
        ended = start_run(loaded, folder, progress)
    _conclude(folder, ended, json)


def resume(run: RunPath = None, changes: SetOptions = None, json: Json = False) -> None:
    with renewing(path := run or latest_run(trainings=True)):
        if holds_training(path):
            return training.resume(path, overrides(changes), json)
        folder = run_folder(path)
        if holds_study(path):
            return redteam.resume(folder, overrides(changes), json)
        with show_progress() as progress:
            ended = resume_run(folder, overrides(changes), progress)
        return _conclude(folder, ended, json)


def _conclude(folder: RunFolder, ended: StatusFile, json: bool) -> None:
    reader = RunReader(folder.path, ended)
    if json:
        emit_json(reader.summary())
    exit_if_stopped(ended, "resume", folder.path)
    if not json:
        with worded_by(reader.experiment.vocabulary()):
            display.show_run(reader)
    from evoemo.reports.plots import write_plots

    write_plots([reader])
    say(f"\nThe policy is in {folder.best}, with its plots beside it.", console=err)
    say(f"To set it against all baselines: evoemo compare {shlex.quote(str(folder.path))}", console=err)


def compare(
    run: Annotated[
        str | None, Argument(help="A run's folder, or an experiment to compare the baselines alone.")
    ] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    with show_progress() as progress:
        if run is None or Path(run).is_dir() or (len(Path(run).parts) > 1 and not Path(run).is_file()):
            if out:
                raise InputError("--out is for comparing an experiment's baselines. A run keeps its own comparisons.")
            folder = run_folder(Path(run) if run else None)
            with renewing(folder.path):
                compared = compare_run(folder, overrides(changes), progress)
        else:
            loaded, changes = load_experiment(run, overrides(changes)), None
            folder = new_folder(f"{loaded.name}-baselines", out)
            compared = start_baselines(loaded, folder, progress)
    if json:
        emit_json(compared.summary())
    elif compared.comparison:
        reader = RunReader(folder.path, chosen=compared.comparison.number)
        with worded_by(reader.experiment.vocabulary()):
            display.show_comparison(compared.comparison, reader)
    exit_if_stopped(compared.ended, "compare", folder.path, changes)


def chips(
    run: Annotated[str, Argument(help="An experiment, or a chip run whose policy delegates.")] = "chips",
    games: Annotated[int, Option(min=2, help="Games for each table.")] = 200,
    colours: Annotated[int | None, Option(min=2, max=4)] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    given = [f"scenarios.holdout={games}", "compare.baselines=vanilla", "game=chips"]
    compare(run, out, [*given, *([f"chips.colours={colours}"] if colours else []), *(changes or ())], json)


def sweep(
    experiment: Annotated[str, Argument(help="An experiment with a sweep section, or a sweep's folder.")],
    out: Out = None,
    changes: SetOptions = None,
    simulated: Annotated[bool, Option("--simulated", help="Put the simulator in place of the models.")] = False,
    json: Json = False,
) -> None:
    from evoemo.reports.plots import write_plots
    from evoemo.reports.sweeps.export import write_means

    with renewing(Path(experiment)), show_progress() as progress:
        result = run_sweep(experiment, out, overrides(changes), simulated, progress)
    if json:
        emit_json(result.summary())
    elif result.cells:
        with worded_by(result.vocabulary):
            show_sweep(result)
    if result.cells:
        say(f"Wrote {', '.join(map(str, [write_means(result, result.path), *write_plots([result])]))}.", console=err)
        say(f"For one page with all of it: evoemo report {shlex.quote(str(result.path))}", console=err)
    exit_if_stopped(result.status, "sweep", result.path)
