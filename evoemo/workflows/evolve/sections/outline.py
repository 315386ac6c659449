"""Which sections a run has, and in what order."""

from collections.abc import Callable, Iterable, Iterator

from evoemo.negotiation import AnyTranscript
from evoemo.results.document import Section
from evoemo.results.glossary import glossary_section
from evoemo.results.runs import cost_section
from evoemo.results.transcripts import transcripts_section
from evoemo.scoring.honesty.findings import TRAINING
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.comparison import comparison_section, other_conditions_section
from evoemo.workflows.evolve.sections.effects import effect_sections
from evoemo.workflows.evolve.sections.explanation import explanation_section
from evoemo.workflows.evolve.sections.expression import expression_section
from evoemo.workflows.evolve.sections.honesty import honesty_section
from evoemo.workflows.evolve.sections.policy import policy_section
from evoemo.workflows.evolve.sections.search import search_section
from evoemo.workflows.evolve.sections.wording import wording_section


def run_sections(run: RunReader, *more: tuple[str, Callable[[], Iterable[AnyTranscript]]]) -> Iterator[Section]:
    """`more` has further transcripts to browse, with the name to file them under."""
    comparison = run.main_comparison

    def labelled() -> Iterator[tuple[str, AnyTranscript]]:
        yield from ((one.policy, one) for one in (run.comparison_transcripts(comparison) if comparison else ()))
        for name, played in ((TRAINING, run.search_transcripts), *more):
            yield from ((name, one) for one in played())

    if comparison:
        yield comparison_section(run, comparison)
        yield explanation_section(run, comparison)
    yield other_conditions_section(run)
    yield honesty_section(run)
    if run.expression:
        yield expression_section(run, run.expression)
    if run.generations and run.best:
        yield policy_section(run, run.best)
        yield wording_section(run)
        yield search_section(run, run.best)
        yield from effect_sections(run)
    if comparison or run.generations:
        yield glossary_section([run.experiment_of(comparison)], run.game, comparison.arms if comparison else ())
    yield cost_section(run, sorted(run.spend.versions))
    yield transcripts_section(run, labelled, {quote.transcript for found in run.findings for quote in found.quotes})
