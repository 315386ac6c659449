"""The command that shows what a folder names, and asks whether to trust it."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evoemo.cli.terminal import err, heading, say
from evoemo.errors import InputError
from evoemo.experiment.references import Reference
from evoemo.storage.trust import code_files
from evoemo.text import one_line
from evoemo.workflows.registry import open_workflow

MOST_SHOWN = 20_000  # bytes of a function's own file
_TITLES = {
    "code": "Code that would run as you",
    "variable": "Variables of your environment that would be sent",
    "address": "Addresses that would be called",
    "option": "Options that litellm would be given",
    "file": "Files that would be read, and sent as prompts",
}


def trust(
    run: Annotated[Path, Argument(help="The folder of a run or a sweep.")],
    yes: Annotated[bool, Option("--yes", help="Agree without being asked.")] = False,
) -> None:
    named = (stored := open_workflow(run)).named()
    if not (references := {one: keys for own in named.values() for one, keys in own.items()}):
        say(f"{run} names no code, variable or address, so it needs no trust.")
        return
    for kind, title in _TITLES.items():
        if found := [one for one in references if one.kind == kind]:
            heading(title)
        for one in found:
            say(f"  {one_line(one.name)}  ({references[one]})")
            if kind == "code":
                _show_code(one, run)
    say()
    if not yes:
        say(f"Trust {run} with all of this? [y/N]", "bold", err)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError(f"{run} is not trusted. Its results can still be read.")
    stored.trust()
    say(f"{run} is trusted. If its code or its experiment is changed, you are asked again.")


def _show_code(reference: Reference, folder: Path) -> None:
    if not (files := code_files(reference.name, folder)):
        say("    No source file of it was found from this working folder.", "yellow")
    for number, file in enumerate(files):
        say(f"    {one_line(str(file))}")
        is_shown = file.suffix == ".py" and (not number or file.is_relative_to(folder.resolve()))
        if is_shown and len(source := file.read_bytes()) <= MOST_SHOWN:
            for line in source.decode(errors="replace").splitlines():
                say(f"      | {line}", "dim")
        else:
            say("      Not shown. Read it before you agree.", "yellow")
