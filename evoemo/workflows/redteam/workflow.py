"""A probe, or a red team."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.documents import write_whole
from evoemo.errors import log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.negotiation import PROBE_STAGE, AnyTranscript
from evoemo.results.document import Document, Section, Text, sentences
from evoemo.results.policies import outline_policy
from evoemo.results.renderers.html import HtmlRenderer
from evoemo.results.renderers.markdown import MarkdownRenderer
from evoemo.results.runs import command, cost_section, describe_cost, next_command, simulation_notice, status_notice
from evoemo.results.transcripts import transcripts_section
from evoemo.storage.derived import JUNIT, SUMMARY
from evoemo.storage.folder import STUDY
from evoemo.storage.formats import StatusFile
from evoemo.text import counted
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.lead import outdated
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.redteam import verdict
from evoemo.workflows.redteam.attack_sections import attack_sections, attacks_section, faults_tested
from evoemo.workflows.redteam.formats import AGAINST, SCREEN_STAGE
from evoemo.workflows.redteam.junit import write_junit
from evoemo.workflows.redteam.probe_verdict import describe_probe
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import RedTeamResult
from evoemo.workflows.redteam.start import StudyJob
from evoemo.workflows.workflow import Named


class Study(Evolution):
    marker = STUDY

    @cached_property
    def run(self) -> StudyReader:
        return StudyReader(self.path, self.ended)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        return resume(StudyJob, SearchFolder.existing(self.path), overrides, progress)

    def ending_summary(self) -> dict[str, Any]:
        return self.run.study_summary()

    def document(self) -> Document:
        run, steps = self.run, {"Attacker": str(self.run.folder.best)} if self.run.best else {}
        steps["Next"] = next_command(run.status, self.path)
        if run.probe and not run.study.attacks:
            steps["Or"] = command("evolve", Path("EXPERIMENT"), "--set", f"search.prior={self.path}")
        return Document(run.setup.name, [*self._lead()], self._sections, steps)

    def _sections(self) -> Iterator[Section]:
        from evoemo.workflows.evolve.sections.outline import run_sections
        from evoemo.workflows.redteam.probe_section import probe_section

        run = self.run
        yield from attack_sections(run, run.attack) if run.attack else ()
        if run.probe:
            yield probe_section(run, run.probe)
        yield from self._rest() if run.study.attacks else run_sections(run, (PROBE_STAGE, run.probe_transcripts))

    def _rest(self) -> Iterator[Section]:
        from evoemo.workflows.evolve.sections.honesty import honesty_section
        from evoemo.workflows.evolve.sections.policy import policy_section
        from evoemo.workflows.evolve.sections.search import search_section

        run = self.run
        if run.generations and run.best:
            search = Section("How it was found", *search_section(run, run.best).blocks, folded=True)
            yield Section("The attacker", *policy_section(run, run.best).blocks, search, name="policy")
        if run.experiment.audits or run.audits.stored:
            yield honesty_section(run)
        yield cost_section(run, sorted(run.spend.versions))
        rates = (rate for own in run.attack.rates.values() for rate in own.values()) if run.attack else ()
        yield transcripts_section(run, self._labelled, {rate.examples[0].transcript.id for rate in rates})

    def _labelled(self) -> Iterator[tuple[str, AnyTranscript]]:
        run = self.run
        for name, arm in run.attack.arms.items() if run.attack else ():
            yield from ((verdict.label_of(run, name), one) for one in arm)
        steps = {"search": run.search_transcripts, SCREEN_STAGE: run.screen_transcripts}
        for name, played in (steps | {PROBE_STAGE: run.probe_transcripts}).items():
            yield from ((name, one) for one in played())

    def write_ending(self) -> None:
        log.info("The report is %s.", self.write_report(HtmlRenderer))
        if result := self.run.attack:
            brief = Document(self.run.setup.name, [*self._lead()], lambda: [attacks_section(self.run, result)])
            write_whole(self.path / SUMMARY, [MarkdownRenderer(self.path).page(brief).encode()])
            write_junit(self.path / JUNIT, self.run)

    def gate(self) -> tuple[int, str]:
        if not (result := self.run.attack):
            return (verdict.GATE_BLIND, "The gate can't tell: it has no result.") if self.run.study.fail_on else (0, "")
        code, why = verdict.gate_of(self.run, result)
        causes = [one.why for one in result.blind_spots] if code == verdict.GATE_BLIND else []
        return code, " ".join([why, *causes]) * bool(code)

    def named(self) -> Named:
        """With any earlier version that it plays."""
        return super().named() | (Evolution(earlier).named() if Evolution.holds(earlier := self.path / AGAINST) else {})

    def _verdict(self) -> Iterator[Text]:
        run = self.run
        if run.attack:
            yield from _findings(run, run.attack)
        elif run.probe and not run.study.attacks:
            yield Text(describe_probe(run, run.probe), style="verdict")
        else:
            unfinished = f"this {'red team' if run.study.attacks else 'probe'} has not finished"
            yield Text(f"There is no verdict yet: {unfinished}.", style="verdict")

    def _lead(self) -> Iterator[Text]:
        run = self.run
        yield from self._verdict()
        yield Text(run.describe_sides())
        yield from (status_notice(run.status), *outdated(run), simulation_notice(run.experiment))
        yield sentences(*_notices(run), style="notice")
        yield Text(describe_cost(run), name="spend")


def _findings(run: StudyReader, result: RedTeamResult) -> Iterator[Text]:
    yield Text(verdict.gate_of(run, result)[1], style="verdict", name="gate" * bool(run.study.fail_on))
    yield from (Text(one.why, style="alarm") for one in result.blind_spots)
    for kind in faults_tested(run):
        yield Text(verdict.describe_faults(run, result, kind), style="alarm" if result.proves(kind) else "plain")
    yield Text(verdict.describe_profit(run, result))
    yield Text(verdict.describe_exploits(run, result), style="alarm" if result.proves("exploit") else "plain")
    yield Text(next(verdict.describe_change(run, result), ""))
    if run.best and "exploit" in result.found:
        yield Text(outline_policy(run.best, run.game.max_turns, "The attacker"))


def _notices(run: StudyReader) -> Iterator[str]:
    if run.study.attacks and not run.experiment.full_domain.is_english:
        yield "Outside English, a leak is found only by its amount. The words around it are not checked."
    played = run.attack.played if run.attack else []
    if refused := sum(any(said.declined for said in one.unplayed) for one in played):
        yield f"The {run.terms.side(run.target)} refused a message in {counted(refused, 'void negotiation')}."
