"""The commands that come before a run."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evoemo.cli.arguments import ExperimentName, Json, SetOptions, overrides
from evoemo.cli.terminal import draw, emit_json, err, say
from evoemo.documents import write_whole
from evoemo.errors import InputError
from evoemo.experiment.loading import load_experiment, ready_experiment
from evoemo.results.document import Table
from evoemo.text import counted, spend
from evoemo.workflows.sweep.estimate import estimate_all
from evoemo.workflows.train.preparation import estimate_training, prepare_training


def init(
    name: Annotated[str, Argument(help="The name of a ready experiment.")] = "default",
    out: Annotated[Path | None, Option(help="The file to write. Default: NAME.yaml.")] = None,
) -> None:
    ready = ready_experiment(name.removesuffix(".yaml"))
    path = out / ready.name if out and out.is_dir() else out or Path(ready.name)
    if path.exists():
        raise InputError(f"{path} already exists. Choose another file with --out.")
    write_whole(path, [ready.read_bytes()])
    experiment = load_experiment(path).experiment
    command = "sweep" if experiment.sweep else "train" if experiment.train else "evolve"
    say(str(path))
    say(f"Edit it, and then run: evoemo {command} {shlex.quote(str(path))}", console=err)


def estimate(
    experiment: ExperimentName = "default",
    changes: SetOptions = None,
    turns: Annotated[int, Option(min=1, help="How long a negotiation is assumed to last.")] = 5,
    json: Json = False,
) -> None:
    loaded = load_experiment(experiment, overrides(changes))
    figures = (
        estimate_training(*prepare_training(loaded), turns) if loaded.experiment.train else estimate_all(loaded, turns)
    )
    if json:
        emit_json(figures)
        return
    if cells := figures.get("cells"):
        rows = [(one["label"], f"{one['negotiations']:,}", f"{one['calls']:,}", _dollars(one)) for one in cells]
        title = f"By cell, with {counted(cells[0]['seeds'], 'seed')} in each"
        draw(Table(title, ("cell", "negotiations", "calls", "dollars"), rows))
        say()
    cost = "at an unknown price" if figures["dollars"] is None else f"for about {_dollars(figures)}"
    say(f"{figures['negotiations']:,} negotiations and about {figures['calls']:,} model calls, {cost}.", "bold")
    say("This assumes:")
    for assumption in figures["assumptions"]:
        say(f"- {assumption}")


def _dollars(figures: dict[str, Any]) -> str:
    if not (dollars := figures["dollars"]):
        return "unknown" if dollars is None else spend(dollars)
    return f"{spend(dollars)} ({spend(figures['dollars_low'])} to {spend(figures['dollars_high'])})"
