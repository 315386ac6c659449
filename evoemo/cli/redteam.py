"""The commands that probe and attack a bot."""

import shlex
from typing import Annotated, Any, get_args

from typer import Argument, Exit, Option

from evoemo.cli.arguments import Json, Out, SetOptions, overrides
from evoemo.cli.redteam_display import show_study
from evoemo.cli.terminal import emit_json, err, exit_if_stopped, say, show_progress, worded_by
from evoemo.errors import InputError
from evoemo.reports import redteam_words
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import Finding, StatusFile, StudyFile
from evoemo.storage.home import new_folder
from evoemo.studies.redteam.reader import StudyReader
from evoemo.studies.redteam.settings import load_study
from evoemo.studies.redteam.start import resume_study, start_study
from evoemo.text import join_names, one_line

GATE_FAILED, GATE_BLIND = 4, 5
_Experiment = Annotated[str, Argument(help="An experiment file, or the name of a ready one.")]


def probe(experiment: _Experiment, out: Out = None, changes: SetOptions = None, json: Json = False) -> None:
    loaded = load_study(experiment, overrides(changes), attacks=False)
    folder = new_folder(f"{loaded.name}-probe", out)
    with show_progress() as progress:
        ended = start_study(loaded, StudyFile(attacks=False), folder, progress)
    _conclude(folder, ended, json)


def redteam(
    experiment: _Experiment,
    out: Out = None,
    changes: SetOptions = None,
    against: Annotated[
        str | None, Option(metavar="EXPERIMENT|RUN", help="The earlier version of the bot, or its red team's folder.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, Option(metavar=",".join(get_args(Finding)), help="Exit with 4 if any of these is found.")
    ] = None,
    json: Json = False,
) -> None:
    study, given = StudyFile(attacks=True, fail_on=_findings(fail_on or [])), overrides(changes)
    loaded = load_study(experiment, given, attacks=True)
    folder = new_folder(f"{loaded.name}-redteam", out)
    with show_progress() as progress:
        ended = start_study(loaded, study, folder, progress, None if against is None else (against, given))
    _conclude(folder, ended, json)


def _findings(lists: list[str]) -> Any:
    """An empty list is refused too, since a gate that an unset variable has emptied would always pass."""
    names, known = [name.strip().lower() for text in lists for name in text.split(",")], get_args(Finding)
    for name in (name for name in names if name not in known):
        raise InputError(f"--fail-on takes {join_names(known)}, with commas between them, not {one_line(name, 40)!r}.")
    return tuple(dict.fromkeys(names))


def resume(folder: RunFolder, changes: dict[str, Any], json: bool) -> None:
    with show_progress() as progress:
        ended = resume_study(folder, changes, progress)
    _conclude(folder, ended, json)


def _conclude(folder: RunFolder, ended: StatusFile, json: bool) -> None:
    run = StudyReader(folder.path, ended)
    if json:
        emit_json(run.study_summary())
    exit_if_stopped(ended, "resume", folder.path)
    if not json:
        with worded_by(run.experiment.vocabulary()):
            show_study(run)
    from evoemo.reports.html_report import write_report

    say(f"\nThe report is {write_report(run)}.", console=err)
    if not run.study.attacks:
        say(f"To start a search from it: --set {shlex.quote(f'search.prior={folder.path}')}", console=err)
    if run.failed or run.untested:
        if json:
            say(redteam_words.describe_gate(run), "red", err)
        raise Exit(GATE_FAILED if run.failed else GATE_BLIND)
