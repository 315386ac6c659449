"""The commands that read stored results and listings. They make no model call."""

import shlex
from collections.abc import Collection
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evoemo.cli.arguments import ComparisonNumber, Json, RunPath, overrides, run_folder
from evoemo.cli.ending import show_comparison
from evoemo.cli.terminal import draw, emit_json, emit_json_list, say, show_document
from evoemo.documents import load, store
from evoemo.domain import Terms
from evoemo.domain.settings import DOMAINS
from evoemo.errors import InputError
from evoemo.experiment.loading import load_settings
from evoemo.market import Weights
from evoemo.market.columns import column_names
from evoemo.market.sources import load_source
from evoemo.results.comparisons import measure_labels
from evoemo.results.document import Table
from evoemo.results.images import save_plot
from evoemo.results.renderers.registry import RENDERERS
from evoemo.results.runs import StoredRun
from evoemo.results.transcripts import describe_outcome, scored_dialogue
from evoemo.scoring.preferences import WeightsFile
from evoemo.stats.notation import format_interval
from evoemo.storage.derived import EXPORTS, PLOT_FORMATS, export_folder
from evoemo.text import join_names, one_line
from evoemo.workflows.evolve.preferences import fit_ratings, weights_note, write_pairs
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.registry import latest_result, open_workflow
from evoemo.workflows.workflow import Workflow

ResultPath = Annotated[Path | None, Argument(help="A run's or a sweep's folder. Default: the latest in populations/.")]


def show(
    run: ResultPath = None,
    full: Annotated[bool, Option("--full", help="All of the report's text and tables.")] = False,
    transcripts: Annotated[bool, Option("--transcripts", help="List the transcripts.")] = False,
    transcript: Annotated[str | None, Option(metavar="N|ID", help="Print one transcript.")] = None,
    comparison: ComparisonNumber = None,
    json: Json = False,
) -> None:
    result = _open(run, comparison)
    if transcript is not None:
        show_transcript(result.run, transcript, json)
    elif transcripts:
        list_transcripts(result.run, json)
    elif json:
        emit_json(result.summary())
    elif comparison is not None and not full:
        show_comparison(Evolution(result.path, chosen=comparison))
    else:
        document = result.document()
        show_document(document, *(document.sections() if full else ()))


def _open(run: Path | None, comparison: int | None = None) -> Workflow:
    """Only a search has comparisons to choose from."""
    path = run or latest_result()
    return open_workflow(path) if comparison is None else Evolution(path, chosen=comparison)


def _choose_format(given: str, known: Collection[str]) -> str:
    if given.lower() not in known:
        hint = " For plots, use `evoemo plot --format`." * (given.lower() in PLOT_FORMATS)
        raise InputError(f"--format should be {join_names([*known], 'or')}.{hint}")
    return given.lower()


def plot(
    runs: Annotated[list[Path] | None, Argument(help="Folders of runs or sweeps. Default: the latest.")] = None,
    kind: Annotated[str, Option("--format", metavar="|".join(PLOT_FORMATS))] = "png",
) -> None:
    from evoemo.workflows.evolve.sections.fitness import fitness_plots

    kind, results = _choose_format(kind, PLOT_FORMATS), [*map(_open, runs or [latest_result()])]
    paths: list[Path] = []
    for result in results:
        if not (own := result.write_plots(kind)):
            raise InputError(f"{result.path} has nothing to plot. If it is unfinished, go on with `evoemo resume`.")
        paths += own
    if len(searches := [path.parent for path in paths if path.stem == "fitness"]) > 1:
        paths += [save_plot(one, searches[0], kind) for one in fitness_plots([*map(RunReader, searches)])]
    for path in paths:
        say(str(path))


def report(
    run: ResultPath = None,
    kind: Annotated[
        str, Option("--format", metavar="|".join(RENDERERS), help="Only HTML has transcripts to browse.")
    ] = "html",
) -> None:
    say(str(_open(run).write_report(RENDERERS[_choose_format(kind, RENDERERS)])))


def export(
    run: ResultPath = None,
    out: Annotated[Path | None, Option(help="A folder. Default: its own.")] = None,
    point: Annotated[str | None, Option(metavar="ID", help="Write this policy of the front instead.")] = None,
    layout: Annotated[
        str, Option("--format", metavar="|".join(EXPORTS), help="sft and dpo are for fine-tuning.")
    ] = "csv",
    comparison: ComparisonNumber = None,
) -> None:
    layout = _choose_format(layout, EXPORTS)
    if comparison is not None and (point or layout in ("sft", "dpo")):
        raise InputError("--comparison chooses held-out results, which only the formats csv and latex have.")
    if point:
        if layout != "csv":
            raise InputError("--point writes a policy, and no negotiations. Leave out --format.")
        search = Evolution(run_folder(run).path)
        say(str(search.write_point(point, out or search.path)))
        return
    result = _open(run, comparison)
    for path in result.export(layout, out or export_folder(result.path, comparison)):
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
    labels, header = measure_labels(Terms()), ("part", "your weight (95% interval)", "the paper's")
    rows = [(labels[name], format_interval(one), getattr(Weights(), name)) for name, one in fit.intervals.items()]
    draw(Table("", header, rows))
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
    say(f"{len(found.listings):,} {found.domain.terms.scenario}s from {found.name}.", "bold")


def list_transcripts(run: StoredRun, json: bool) -> None:
    if json:
        return emit_json_list(map(asdict, run.transcripts()))
    for position, one in enumerate(run.transcripts(), 1):
        outcome = one_line(describe_outcome(run.game, one), 80)
        breaches = f" Breaches: {len(one.breaches)}." * bool(one.breaches)
        say(f"{position:>5}  {one.id}  {one_line(one.scenario.title, 40)}  {outcome}{breaches}")
    return None


def show_transcript(run: StoredRun, name: str, json: bool) -> None:
    """By its id, or its place in the list."""
    if name.isdecimal() and 0 < int(name[:12]) < 10**9:
        found = next(islice(run.transcripts(), int(name) - 1, None), None)
    else:
        sources = [run.transcripts(), *reversed([played for _, _, played in run.parts()][1:])]
        found = next((one for source in sources for one in source if name in (one.id, run.name_of(one))), None)
    if found is None:
        raise InputError(f"{run.folder.path} has no transcript {name}. See them with `evoemo show --transcripts`.")
    emit_json(asdict(found)) if json else draw(scored_dialogue(found, run))
