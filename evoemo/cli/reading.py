"""The commands that read stored results and listings. They make no model call."""

import shlex
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evoemo.cli import display, redteam_display
from evoemo.cli.arguments import ComparisonNumber, Json, RunPath, overrides, run_folder
from evoemo.cli.sweep_display import show_sweep
from evoemo.cli.terminal import emit_json, emit_json_list, say, show_table, worded_by
from evoemo.documents import load, store
from evoemo.domain.settings import DOMAINS
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.experiment.loading import load_settings
from evoemo.market import Weights
from evoemo.market.columns import column_names
from evoemo.market.sources import load_source
from evoemo.negotiation.transcript import as_released
from evoemo.reports import words
from evoemo.reports.export import write_point
from evoemo.reports.formats import WRITERS
from evoemo.reports.ratings import fit_ratings, weights_note, write_pairs
from evoemo.reports.readers import Readable, folder_of, open_reader, open_run_or_sweep, vocabulary_of
from evoemo.scoring.preferences import WeightsFile
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_interval
from evoemo.storage.derived import PLOT_FORMATS, export_folder
from evoemo.storage.home import latest_run
from evoemo.studies.redteam.reader import StudyReader
from evoemo.studies.sweep_reader import SweepReader
from evoemo.text import join_names, one_line
from evoemo.training.reader import AnyReader

ResultPath = Annotated[Path | None, Argument(help="A run's or a sweep's folder. Default: the latest in populations/.")]


def show(
    run: ResultPath = None,
    transcripts: Annotated[bool, Option("--transcripts", help="List the transcripts.")] = False,
    transcript: Annotated[str | None, Option(metavar="N|ID", help="Print one transcript.")] = None,
    comparison: ComparisonNumber = None,
    json: Json = False,
) -> None:
    if transcripts or transcript is not None:
        played = open_reader(run or latest_run(trainings=True))
        with worded_by(vocabulary_of(played)):
            return _show_transcripts(played, transcript, json)
    reader = _open(run, comparison)
    with worded_by(vocabulary_of(reader)):
        if comparison is not None and isinstance(reader, RunReader) and (chosen := reader.main_comparison):
            return emit_json(chosen.summary()) if json else display.show_comparison(chosen, reader)
        return emit_json(reader.summary()) if json else _show_result(reader)


def _show_result(reader: Readable) -> None:
    match reader:
        case SweepReader():
            show_sweep(reader)
        case StudyReader():
            redteam_display.show_study(reader)
        case RunReader():
            display.show_run(reader)
        case _:
            display.show_training(reader)


def _show_transcripts(reader: AnyReader, name: str | None, json: bool) -> None:
    if name is None:
        released = (asdict(as_released(one)) for one in reader.transcripts())
        emit_json_list(released) if json else display.list_transcripts(reader)
    else:
        found = display.find_transcript(reader, name)
        emit_json(asdict(as_released(found))) if json else display.show_transcript(found, reader)


def _open(run: Path | None, comparison: int | None = None) -> Readable:
    return open_run_or_sweep(run or latest_run(trainings=True, sweeps=True), comparison)


def _choose_format(given: str, known: Collection[str]) -> str:
    if given.lower() not in known:
        hint = " For plots, use `evoemo plot --format`." * (given.lower() in PLOT_FORMATS)
        raise InputError(f"--format should be {join_names([*known], 'or')}.{hint}")
    return given.lower()


def plot(
    runs: Annotated[list[Path] | None, Argument(help="Folders of runs or sweeps. Default: the latest.")] = None,
    kind: Annotated[str, Option("--format", metavar="|".join(PLOT_FORMATS))] = "png",
) -> None:
    from evoemo.reports.plots import write_plots

    kind = _choose_format(kind, PLOT_FORMATS)
    for path in write_plots([*map(_open, runs)] if runs else [_open(None)], kind):
        say(str(path))


def report(run: ResultPath = None) -> None:
    from evoemo.reports.html_report import write_report
    from evoemo.reports.sweeps.report import write_sweep_report

    reader = _open(run)
    say(str(write_sweep_report(reader) if isinstance(reader, SweepReader) else write_report(reader)))


def export(
    run: ResultPath = None,
    out: Annotated[Path | None, Option(help="A folder. Default: its own.")] = None,
    point: Annotated[str | None, Option(metavar="ID", help="Write this policy of the front instead.")] = None,
    layout: Annotated[
        str, Option("--format", metavar="|".join(WRITERS), help="sft and dpo are for fine-tuning.")
    ] = "csv",
    comparison: ComparisonNumber = None,
) -> None:
    layout = _choose_format(layout, WRITERS)
    if comparison is not None and (point or layout in ("sft", "dpo")):
        raise InputError("--comparison chooses held-out results, which only the formats csv and latex have.")
    if point:
        if layout != "csv":
            raise InputError("--point writes a policy, and no negotiations. Leave out --format.")
        search = RunReader(run_folder(run).path)
        say(str(write_point(search, point, out or search.folder.path)))
        return
    reader = _open(run, comparison)
    for path in WRITERS[layout](reader, out or export_folder(folder_of(reader), comparison)):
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
    rows = [(labels[name], format_interval(one), getattr(Weights(), name)) for name, one in fit.intervals.items()]
    show_table(Table("", header, rows))
    say(weights_note(fit))
    say(f"To evolve for them: evoemo evolve --set objective=merit --set weights={shlex.quote(str(out))}")


def listings(
    source: Annotated[str, Argument(help="craigslist, salesbots, sample, catalogue, a domain, a file or a folder.")],
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Set columns, bad_rows, domain, currency or language."),
    ] = None,
    json: Json = False,
) -> None:
    named = {"domain": source} if source in DOMAINS and not Path(source).exists() else {}
    found = load_source("sample" if named else source, load_settings(named, overrides(changes)).table)
    if json:
        emit_json_list(map(asdict, found.listings))
        return
    money, called = found.domain.write, column_names(found.domain)
    for listing in found.listings:
        private = {"cost": listing.cost, "target": listing.target, "budget": listing.budget}
        extra = ", ".join(f"{called[key]} {money(value)}" for key, value in private.items() if value)
        ranges = {"cost": listing.cost_range, "budget": listing.budget_range}
        drawn = (f"{called[key]} {money(ends[0])} to {money(ends[1])}" for key, ends in ranges.items() if ends)
        extra = ", ".join(filter(None, [extra, *drawn]))
        title = one_line(listing.title, 70) + (f" ({extra})" if extra else "")
        say(f"{money(listing.price):>10}  {listing.category:<12} {title}")
    say(f"{len(found.listings):,} {found.domain.scenario}s from {found.name}.", "bold")
