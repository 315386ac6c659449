"""A hardening: the search for a prompt, and the red team that follows it."""

from collections.abc import Iterator
from functools import cached_property

from evoemo.documents import write_whole
from evoemo.errors import log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.negotiation import AnyTranscript
from evoemo.results.document import Document, Section, Text
from evoemo.results.renderers.html import HtmlRenderer
from evoemo.results.renderers.markdown import MarkdownRenderer
from evoemo.results.runs import next_command
from evoemo.storage.derived import SUMMARY
from evoemo.storage.folder import HARDENING
from evoemo.storage.formats import StatusFile
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.harden import sections
from evoemo.workflows.harden.formats import DIFF, PROMPT
from evoemo.workflows.harden.reader import HardeningReader
from evoemo.workflows.harden.start import HardeningJob
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.redteam.workflow import Study


class Hardening(Study):
    marker = HARDENING

    @cached_property
    def run(self) -> HardeningReader:
        return HardeningReader(self.path, self.ended)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        return resume(HardeningJob, SearchFolder.existing(self.path), overrides, progress)

    def document(self) -> Document:
        steps = {"Prompt": str(self.path / PROMPT), "Diff": str(self.path / DIFF)} if self.run.winner else {}
        steps["Next"] = next_command(self.run.status, self.path)
        return Document(self.run.setup.name, [*self._lead()], self._sections, steps)

    def _verdict(self) -> Iterator[Text]:
        return sections.hardening_lead(self.run)

    def _own_sections(self) -> Iterator[Section]:
        if self.run.attack:
            yield sections.change_section(self.run, self.run.attack)
        yield sections.prompt_section(self.run)

    def _sections(self) -> Iterator[Section]:
        yield from self._own_sections()
        yield sections.rounds_section(self.run)
        yield from super()._sections()

    def _labelled(self) -> Iterator[tuple[str, AnyTranscript]]:
        yield from super()._labelled()
        yield from (("search for a prompt", one) for one in self.run.round_transcripts())

    def write_ending(self) -> None:
        log.info("The report is %s.", self.write_report(HtmlRenderer))
        brief = Document(self.run.setup.name, [*self._lead()], self._own_sections)
        write_whole(self.path / SUMMARY, [MarkdownRenderer(self.path).page(brief).encode()])
