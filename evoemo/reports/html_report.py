"""A run's HTML report."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from evoemo.comparison.verdicts import measure_exposure
from evoemo.evolution.reader import RunReader
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.policy import colours_of
from evoemo.reports import (
    audit_words,
    effect_words,
    expression_words,
    honesty_words,
    policy_words,
    probe_words,
    redteam_words,
    training_words,
)
from evoemo.reports.figures import plot_style
from evoemo.reports.glossary import define_terms
from evoemo.reports.page import write_page
from evoemo.reports.plots import run_plots
from evoemo.reports.transcript_sample import for_browser, sample_transcripts
from evoemo.scoring.honesty.findings import TRAINING
from evoemo.studies.redteam.reader import StudyReader
from evoemo.training.reader import AnyReader, TrainingReader

_MODULES = (audit_words, effect_words, expression_words, honesty_words, policy_words, probe_words, redteam_words)
_WORDS = {module.__name__.rpartition(".")[2]: module for module in (*_MODULES, training_words)}


def write_report(run: AnyReader) -> Path:
    with plot_style():
        if isinstance(run, TrainingReader):
            return _write(run, "training.html", run.held_out, versions=training_words.versions(run))
        return _write_study(run) if isinstance(run, StudyReader) else _write_search(run, "report.html")


def _write_study(run: StudyReader) -> Path:
    sections = [*redteam_words.sections(run, run.attack)] if run.attack else []
    examples = {one.name: for_browser(run, "", one.example.transcript) for one in sections if one.example}
    return _write_search(run, "redteam.html", parts=sections, examples=examples)


def _write_search(run: RunReader, template: str, **more: object) -> Path:
    comparison = run.main_comparison
    experiment = run.plans[comparison.number].experiment if comparison else run.experiment

    def held_out() -> Iterable[Transcript]:
        return run.comparison_transcripts(comparison) if comparison else ()

    more |= {
        "comparison": comparison,
        "paths": policy_words.likeliest_paths(run.best, 4, 6) if run.best else [],
        "exposure": measure_exposure(experiment, comparison, run.stored_transcripts(comparison)) if comparison else {},
        "terms": define_terms([experiment]),
        "versions": run.spend.summary()["versions"],
    }
    quoted = {quote.transcript for quote in audit_words.ordered_quotes(run.findings)}
    return _write(run, template, held_out, quoted, **more)


def _write(
    run: AnyReader,
    template: str,
    held_out: Callable[[], Iterable[Transcript]],
    quoted: Collection[str] = (),
    **more: object,
) -> Path:
    def labelled() -> Iterable[tuple[str, Transcript]]:
        yield from ((one.policy, one) for one in held_out())
        yield from ((TRAINING, one) for one in run.search_transcripts())
        yield from ((PROBE_STAGE, one) for one in (run.probe_transcripts() if isinstance(run, StudyReader) else ()))

    transcripts, total = sample_transcripts(run, labelled, quoted)
    values = {"run": run, "name": run.setup.name, "summary": run.summary(), "transcripts": transcripts, "total": total}
    values["colours"], vocabulary = colours_of(run.experiment.state_names), run.experiment.vocabulary()
    return write_page(run.folder.path, template, run_plots(run), vocabulary, **values, **_WORDS, **more)
