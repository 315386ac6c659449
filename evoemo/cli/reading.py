"""The commands that make no model call."""

from dataclasses import asdict
from pathlib import Path

from evoemo.cli import display
from evoemo.cli.arguments import overrides, run_folder
from evoemo.cli.terminal import emit_json, say
from evoemo.market.sources import load_source
from evoemo.runs.loading import load_experiment
from evoemo.runs.run import Records
from evoemo.text import money, one_line, spend


def estimate(experiment: str, changes: list[str] | None, turns: int, json: bool) -> None:
    from evoemo.runs.sweep import estimate_all

    figures = estimate_all(load_experiment(experiment, overrides(changes)), turns)
    if json:
        emit_json(figures)
        return
    cost = "at an unknown price" if figures["dollars"] is None else f"for about {spend(figures['dollars'])}"
    say(f"{figures['negotiations']:,} negotiations and about {figures['calls']:,} model calls, {cost}.", "bold")
    say("This assumes:")
    for assumption in figures["assumptions"]:
        say(f"- {assumption}")


def show(run: Path | None, transcripts: bool, transcript: str | None, json: bool) -> None:
    records = Records(run_folder(run).path)
    if transcript is not None:
        found = display.find_transcript(records, transcript)
        emit_json(asdict(found)) if json else display.show_transcript(found)
    elif transcripts:
        emit_json([asdict(one) for one in records.transcripts()]) if json else display.list_transcripts(records)
    else:
        emit_json(records.summary()) if json else display.show_run(records)


def plot(runs: list[Path] | None) -> None:
    from evoemo.reports.plots import write_plots

    for path in write_plots([Records(path) for path in runs or [run_folder(None).path]]):
        say(str(path))


def report(run: Path | None) -> None:
    from evoemo.reports.page import write_report

    say(str(write_report(Records(run_folder(run).path))))


def export(run: Path | None, out: Path | None) -> None:
    from evoemo.reports.export import write_exports

    records = Records(run_folder(run).path)
    for path in write_exports(records, out or records.folder.path):
        say(str(path))


def listings(name: str, json: bool) -> None:
    source = load_source(name)
    if json:
        emit_json([asdict(listing) for listing in source.listings])
        return
    for listing in source.listings:
        private = {"cost": listing.cost, "target": listing.target, "budget": listing.budget}
        extra = ", ".join(f"{key} {money(value)}" for key, value in private.items() if value)
        title = one_line(listing.title, 70) + (f" ({extra})" if extra else "")
        say(f"{money(listing.price):>10}  {listing.category:<12} {title}")
    say(f"{len(source.listings):,} listings from {source.name}.", "bold")
