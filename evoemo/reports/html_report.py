"""One HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from matplotlib.figure import Figure

from evoemo.comparison.verdicts import measure_exposure
from evoemo.documents import write_whole
from evoemo.evolution.reader import RunReader
from evoemo.negotiation import Transcript
from evoemo.policy import COLOURS, OTHER
from evoemo.reports import (
    comparison_plots,
    effect_words,
    honesty_words,
    plots,
    policy_words,
    probe_words,
    redteam_words,
    training_words,
    words,
)
from evoemo.reports.figures import plot_style, render_png
from evoemo.reports.honesty_plots import honesty_plots
from evoemo.reports.probe_plot import probe_plots
from evoemo.reports.training_plots import training_plots
from evoemo.seeds import derive
from evoemo.studies.redteam.reader import StudyReader
from evoemo.text import one_line, printable, spend
from evoemo.training.reader import AnyReader, TrainingReader

TRANSCRIPT_BYTES = 3_000_000  # with the plots, this keeps a report under 5 MB
_ASSETS = Path(__file__).parent / "assets"


def write_report(run: AnyReader) -> Path:
    with plot_style():
        if isinstance(run, StudyReader):
            return _write_study(run)
        return _write_search(run) if isinstance(run, RunReader) else _write_training(run)


def _write_study(run: StudyReader) -> Path:
    sections = [*redteam_words.sections(run, run.attack)] if run.attack else []
    examples = {one.name: _for_browser(run, "", one.example.transcript) for one in sections if one.example}
    more = {"sections": sections, "examples": examples, "redteam_words": redteam_words, "probe_words": probe_words}
    return _write_search(run, "redteam.html", probe_plots(run), **more)


def _write_search(
    run: RunReader, template: str = "report.html", own: Mapping[str, Figure] = {}, **more: object
) -> Path:
    comparison = run.main_comparison
    figures = {**own, **(plots.search_plots(run) if run.generations else honesty_plots(run))}
    if comparison:
        figures["forest"] = comparison_plots.plot_forest(comparison)
    if comparison and run.game.has_prices:
        figures["prices"] = comparison_plots.plot_prices(comparison, run.comparison_transcripts(comparison))

    def held_out() -> Iterable[Transcript]:
        return run.comparison_transcripts(comparison) if comparison else ()

    paths = policy_words.likeliest_paths(run.best, 4, 6) if run.best else []
    exposure = measure_exposure(run.experiment, comparison, held_out()) if comparison else {}
    return _write_page(run, template, figures, held_out, comparison=comparison, paths=paths, exposure=exposure, **more)


def _write_training(run: TrainingReader) -> Path:
    return _write_page(run, "training.html", training_plots(run), run.held_out, training_words=training_words)


def _write_page(
    run: AnyReader,
    template: str,
    figures: Mapping[str, Figure],
    held_out: Callable[[], Iterable[Transcript]],
    **more: object,
) -> Path:
    images = {name: base64.b64encode(render_png(figure)).decode() for name, figure in figures.items()}
    transcripts, total = _sample_transcripts(run, held_out)
    script = (_ASSETS / "transcripts.js").read_text(encoding="utf-8")
    environment = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"words": words, "honesty_words": honesty_words, "policy_words": policy_words}
    environment.globals |= {"effect_words": effect_words, "spend": spend, "colours": COLOURS, "script": script}
    page = environment.get_template(template).render(
        run=run,
        summary=run.summary(),
        images=images,
        transcripts=transcripts,
        total=total,
        versions=training_words.versions(run) if isinstance(run, TrainingReader) else run.spend.summary()["versions"],
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **more,
    )
    path = run.folder.path / "report.html"
    write_whole(path, [printable(page).encode()])
    return path


def _sample_transcripts(
    run: AnyReader, held_out: Callable[[], Iterable[Transcript]]
) -> tuple[list[dict[str, Any]], int]:
    """As many transcripts as fit, taken evenly from the arms and with no regard to their outcome."""

    def labelled() -> Iterable[tuple[str, Transcript]]:
        yield from ((one.policy, one) for one in held_out())
        yield from (("training", one) for one in run.search_transcripts())
        yield from (("probe", one) for one in (run.probe_transcripts() if isinstance(run, StudyReader) else ()))

    places: Counter[str] = Counter()
    order = []
    for position, (arm, one) in enumerate(labelled()):
        places[arm] += 1
        # Arms list their scenarios in one order, so the same ones are kept for all. Training is sampled throughout.
        rank = derive(0, one.id) % 1000 if arm == "training" else places[arm]
        order.append((rank, position, len(htmlsafe_json_dumps(_for_browser(run, arm, one)))))
    kept, room = set(), TRANSCRIPT_BYTES
    for _, position, size in sorted(order):
        if (room := room - size) < 0:
            break
        kept.add(position)
    return [_for_browser(run, *one) for position, one in enumerate(labelled()) if position in kept], len(order)


def _for_browser(run: AnyReader, arm: str, one: Transcript) -> dict[str, Any]:
    ratings = {role: one.audit.of(role) for role in OTHER} if one.audit else {}
    flags = [(flag.move, f"Flagged, {flag.tactic}: {flag.why}") for rating in ratings.values() for flag in rating.flags]
    flags += [(breach.move, words.describe_breach(breach)) for breach in one.breaches]
    moves = []
    for index, move in enumerate(one.moves):
        name, terms = run.game.describe_move(one, index)
        label = " · ".join([name, terms, *[words.BY_CODE.format(name)] * move.by_code])
        flagged = [text for place, text in flags if place == index]
        moves.append([move.message, label, one.emotion_at(index), move.reasoning, flagged])
    breaches = f" Breaches: {len(one.breaches)}." * bool(one.breaches)
    return {
        "id": one.id,
        "arm": arm,
        "outcome": one.outcome,
        "title": one_line(one.scenario.title),
        "facts": f"{words.describe_outcome(run.game, one)}{breaches} {run.game.describe_scenario(one)}",
        "moves": moves,
        "notes": [
            *(text for place, text in flags if place == len(moves)),  # at the move that made it void
            *(honesty_words.describe_rating(role, rating) for role, rating in ratings.items()),
        ],
    }
