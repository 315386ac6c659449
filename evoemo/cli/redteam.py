"""The commands that probe and attack a bot."""

from typing import Annotated, Any, get_args

from typer import Option

from evoemo.cli.arguments import ExperimentName, Json, Out, SetOptions, overrides
from evoemo.cli.ending import conclude
from evoemo.cli.terminal import show_progress
from evoemo.errors import InputError
from evoemo.storage.home import new_folder
from evoemo.text import join_names, one_line
from evoemo.workflows.redteam.formats import Finding, StudyFile
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.start import start_study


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
    conclude(folder, ended, json)


def _findings(lists: list[str]) -> Any:
    """An empty list is refused too, since a gate that an unset variable has emptied would always pass."""
    names, known = [name.strip().lower() for text in lists for name in text.split(",")], get_args(Finding)
    for name in (name for name in names if name not in known):
        raise InputError(f"--fail-on takes {join_names(known)}, with commas between them, not {one_line(name, 40)!r}.")
    return tuple(dict.fromkeys(names))
