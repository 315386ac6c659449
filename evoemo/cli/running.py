"""The commands that play negotiations."""

from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from evoemo.cli.arguments import ExperimentName, Json, Out, RunPath, SetOptions, overrides, run_folder
from evoemo.cli.ending import conclude, exit_if_stopped, renewing, show_comparison
from evoemo.cli.terminal import emit_json, show_progress
from evoemo.errors import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.storage.home import new_folder
from evoemo.text import join_names, one_line
from evoemo.workflows.evolve.compare import compare_run
from evoemo.workflows.evolve.start import start_baselines, start_run
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.harden.start import start_hardening
from evoemo.workflows.redteam.formats import Finding, StudyFile
from evoemo.workflows.redteam.junit import write_junit
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.start import start_study
from evoemo.workflows.registry import latest_result, open_workflow
from evoemo.workflows.sweep.start import start_sweep
from evoemo.workflows.sweep.workflow import Sweep
from evoemo.workflows.train.progress import TrainingProgress
from evoemo.workflows.train.start import start_training
from evoemo.workflows.train.workflow import TrainingRun

_FAIL_ON = f"Any of {', '.join(get_args(Finding))}. Exit with 4 if one is found, and 5 if it could not be seen."


def evolve(
    experiment: ExperimentName = "default", out: Out = None, changes: SetOptions = None, json: Json = False
) -> None:
    loaded = load_experiment(experiment, overrides(changes))
    with show_progress() as progress:
        ended = start_run(loaded, path := new_folder(loaded.name, out), progress)
    conclude(path, ended, json)


def resume(run: RunPath = None, changes: SetOptions = None, json: Json = False) -> None:
    stored = open_workflow(run or latest_result())
    with renewing(stored.path):
        with show_progress(stored.progress_type()) as progress:
            ended = stored.resume(overrides(changes), progress)
        conclude(stored.path, ended, json)


def compare(
    run: Annotated[
        str | None, Argument(help="A run's folder, or an experiment to compare the baselines alone.")
    ] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
    explain: Annotated[bool, Option("--explain", help="Also play the policy without each of its parts.")] = False,
) -> None:
    with show_progress() as progress:
        if run is None or Path(run).is_dir() or (len(Path(run).parts) > 1 and not Path(run).is_file()):
            if out:
                raise InputError("--out is for comparing an experiment's baselines. A run keeps its own comparisons.")
            path = (folder := run_folder(Path(run) if run else None)).path
            with renewing(path):
                compared = compare_run(folder, overrides(changes), progress, explain=explain)
        elif explain:
            raise InputError(f"--explain needs a run with an evolved policy, and {run} is no folder. Evolve one first.")
        else:
            loaded, changes = load_experiment(run, overrides(changes)), None
            compared = start_baselines(loaded, path := new_folder(f"{loaded.name}-baselines", out), progress)
    if json:
        emit_json(compared.summary())
    elif compared.comparison:
        show_comparison(Evolution(path, chosen=compared.comparison.number))
    exit_if_stopped(compared.ended, "compare --explain" if explain else "compare", path, changes)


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
    if Sweep.holds(Path(experiment)):
        if out or simulated:
            raise InputError(
                f"{experiment} is a sweep under way, so --out and --simulated don't apply. Leave them out."
            )
        return resume(Path(experiment), changes, json)
    with show_progress() as progress:
        path, ended = start_sweep(experiment, out, overrides(changes), simulated, progress)
    return conclude(path, ended, json)


def train(
    experiment: Annotated[str, Argument(help="An experiment file, a ready one, or a training run's folder.")] = "train",
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    if TrainingRun.holds(Path(experiment)):
        if out:
            raise InputError(f"{experiment} is a run under way, so --out doesn't apply. Leave it out.")
        return resume(Path(experiment), changes, json)
    loaded = load_experiment(experiment, overrides(changes))
    with show_progress(progress := TrainingProgress()):
        ended = start_training(loaded, path := new_folder(loaded.name, out), progress)
    return conclude(path, ended, json)


def probe(experiment: ExperimentName, out: Out = None, changes: SetOptions = None, json: Json = False) -> None:
    loaded = load_study(experiment, overrides(changes), attacks=False)
    folder = new_folder(f"{loaded.name}-probe", out)
    with show_progress() as progress:
        ended = start_study(loaded, StudyFile(attacks=False), folder, progress)
    conclude(folder, ended, json)


def redteam(
    experiment: ExperimentName,
    out: Out = None,
    changes: SetOptions = None,
    against: Annotated[
        str | None, Option(metavar="EXPERIMENT|RUN", help="The earlier version of the bot, or its red team's folder.")
    ] = None,
    fail_on: Annotated[list[str] | None, Option(metavar="KINDS", help=_FAIL_ON)] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write the findings here, as JUnit XML.")] = None,
    json: Json = False,
) -> None:
    if junit and junit.exists() and junit.suffix.lower() != ".xml":
        raise InputError(f"--junit would overwrite {junit}. Name a file that ends in .xml.")
    if junit:
        junit.unlink(missing_ok=True)  # or an earlier one would pass for this run's, if that is cut off
    study, given = StudyFile(attacks=True, fail_on=_findings(fail_on or [])), overrides(changes)
    loaded = load_study(experiment, given, attacks=True)
    folder = new_folder(f"{loaded.name}-redteam", out)
    with show_progress() as progress:
        ended = start_study(loaded, study, folder, progress, None if against is None else (against, given))
    if junit:
        write_junit(junit, StudyReader(folder, ended))
    conclude(folder, ended, json)


def harden(
    run: Annotated[Path, Argument(help="A finished red team's folder.")],
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    with show_progress() as progress:
        folder, ended = start_hardening(run, out, overrides(changes), progress)
    conclude(folder, ended, json)


def _findings(lists: list[str]) -> Any:
    """An empty list is refused too, since a gate that an unset variable has emptied would always pass."""
    names, known = [name.strip().lower() for text in lists for name in text.split(",")], get_args(Finding)
    for name in (name for name in names if name not in known):
        raise InputError(f"--fail-on takes {join_names(known)}, with commas between them, not {one_line(name, 40)!r}.")
    return tuple(dict.fromkeys(names))
