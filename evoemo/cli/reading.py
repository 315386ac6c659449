"""The commands that make no model call."""

import shlex
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evoemo.cli import display, redteam_display
from evoemo.cli.arguments import ExperimentName, Json, RunPath, SetOptions, overrides, run_folder
from evoemo.cli.terminal import emit_json, emit_json_list, say, show_table
from evoemo.documents import load, store
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.experiment.loading import load_experiment
from evoemo.market import Weights
from evoemo.market.sources import load_source
from evoemo.negotiation.transcript import as_released
from evoemo.reports import words
from evoemo.reports.datasets import write_dpo, write_sft
from evoemo.reports.export import write_exports, write_point
from evoemo.reports.ratings import fit_ratings, weights_note, write_pairs
from evoemo.reports.readers import open_reader
from evoemo.scoring.preferences import WeightsFile
from evoemo.spreadsheets import Table
from evoemo.storage.home import latest_run
from evoemo.studies.redteam.reader import StudyReader
from evoemo.studies.sweep import estimate_all
from evoemo.text import join_names, money, one_line, spend
from evoemo.training.estimate import estimate_training
from evoemo.training.preparation import prepare_training
from evoemo.training.reader import AnyReader, TrainingReader

EXPORTS = {"csv": write_exports, "sft": write_sft, "dpo": write_dpo}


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
    cost = "at an unknown price" if figures["dollars"] is None else f"for about {spend(figures['dollars'])}"
    if figures["dollars"]:
        cost += f" ({spend(figures['dollars_low'])} to {spend(figures['dollars_high'])})"
    say(f"{figures['negotiations']:,} negotiations and about {figures['calls']:,} model calls, {cost}.", "bold")
    say("This assumes:")
    for assumption in figures["assumptions"]:
        say(f"- {assumption}")


def show(
    run: RunPath = None,
    transcripts: Annotated[bool, Option("--transcripts", help="List the transcripts.")] = False,
    transcript: Annotated[str | None, Option(metavar="N|ID", help="Print one transcript.")] = None,
    json: Json = False,
) -> None:
    reader = _open(run)
    if transcript is not None:
        found = display.find_transcript(reader, transcript)
        emit_json(asdict(as_released(found))) if json else display.show_transcript(found, reader)
    elif transcripts:
        released = (asdict(as_released(one)) for one in reader.transcripts())
        emit_json_list(released) if json else display.list_transcripts(reader)
    elif json:
        emit_json(reader.summary())
    elif isinstance(reader, StudyReader):
        redteam_display.show_study(reader)
    else:
        display.show_run(reader) if isinstance(reader, RunReader) else display.show_training(reader)


def _open(run: Path | None) -> AnyReader:
    return open_reader(run or latest_run(trainings=True))


def plot(runs: Annotated[list[Path] | None, Argument(help="Runs' folders. Default: the latest.")] = None) -> None:
    from evoemo.reports.plots import write_plots
    from evoemo.reports.probe_plot import write_probe_plot
    from evoemo.reports.training_plots import write_training_plots

    readers = [*map(_open, runs)] if runs else [_open(None)]
    studies = [one for one in readers if isinstance(one, StudyReader)]
    searches = [one for one in readers if isinstance(one, RunReader) and (one.generations or one not in studies)]
    trainings = (path for one in readers if isinstance(one, TrainingReader) for path in write_training_plots(one))
    for path in (*(write_plots(searches) if searches else ()), *trainings, *chain(*map(write_probe_plot, studies))):
        say(str(path))


def report(run: RunPath = None) -> None:
    from evoemo.reports.html_report import write_report

    say(str(write_report(_open(run))))


def export(
    run: RunPath = None,
    out: Annotated[Path | None, Option(help="A folder. Default: the run's.")] = None,
    point: Annotated[str | None, Option(metavar="ID", help="Write this policy of the front instead.")] = None,
    layout: Annotated[
        str, Option("--format", metavar="|".join(EXPORTS), help="sft and dpo are for fine-tuning.")
    ] = "csv",
) -> None:
    if layout.lower() not in EXPORTS:
        raise InputError(f"--format should be {join_names([*EXPORTS], 'or')}.")
    if point:
        if layout.lower() != "csv":
            raise InputError("--point writes a policy, and no negotiations. Leave out --format.")
        search = RunReader(run_folder(run).path)
        say(str(write_point(search, point, out or search.folder.path)))
        return
    reader = _open(run)
    for path in EXPORTS[layout.lower()](reader, out or reader.folder.path):
        say(str(path))


def pairs(
    run: RunPath = None,
    out: Annotated[Path, Option(help="The file to rate.")] = Path("pairs.csv"),
    count: Annotated[int, Option(min=1, help="The most pairs.")] = 100,
) -> None:
    folder = run_folder(run).path
    say(f"Wrote {write_pairs(RunReader(folder), out, count)} pairs to {out}.")
    say("In its first column, write a, b or tie for the outcome that you would prefer as the buyer.")
    say(f"Then run: {shlex.join(['evoemo', 'prefer', str(out), str(folder)])}")


def prefer(
    ratings: Annotated[Path, Argument(help="The file from `evoemo pairs`, with your ratings.")],
    run: RunPath = None,
    out: Annotated[Path, Option(help="Where to write the weights.")] = Path("weights.json"),
    json: Json = False,
) -> None:
    fit = fit_ratings(RunReader(run_folder(run).path), ratings)
    if out.exists():
        load(out, WeightsFile, "It holds no weights, so choose another --out.")
    store(out, fit)
    if json:
        emit_json(fit.model_dump(mode="json"))
        return
    labels, header = words.measure_labels(), ("part", "your weight (95% interval)", "the paper's")
    rows = [(labels[name], words.interval(one), getattr(Weights(), name)) for name, one in fit.intervals.items()]
    show_table(Table("", header, rows))
    say(weights_note(fit))
    say(f"To evolve for them: evoemo evolve --set objective=merit --set weights={shlex.quote(str(out))}")


def listings(
    source: Annotated[str, Argument(help="craigslist, salesbots, sample, catalogue, a file or a folder.")],
    changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set columns or bad_rows.")] = None,
    json: Json = False,
) -> None:
    found = load_source(source, load_experiment({}, overrides(changes)).experiment.table)
    if json:
        emit_json_list(map(asdict, found.listings))
        return
    for listing in found.listings:
        private = {"cost": listing.cost, "target": listing.target, "budget": listing.budget}
        extra = ", ".join(f"{key} {money(value)}" for key, value in private.items() if value)
        ranges = {"cost": listing.cost_range, "budget": listing.budget_range}
        drawn = (f"{key} {money(ends[0])} to {money(ends[1])}" for key, ends in ranges.items() if ends)
        extra = ", ".join(filter(None, [extra, *drawn]))
        title = one_line(listing.title, 70) + (f" ({extra})" if extra else "")
        say(f"{money(listing.price):>10}  {listing.category:<12} {title}")
    say(f"{len(found.listings):,} listings from {found.name}.", "bold")
