"""A probe, or a red team."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.errors import log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.negotiation import PROBE_STAGE
from evoemo.results.document import Document, Section, Text, sentences
from evoemo.results.policies import outline_policy
from evoemo.results.renderers.html import HtmlRenderer
from evoemo.results.runs import command, describe_cost, next_command, simulation_notice, status_notice
from evoemo.storage.folder import STUDY
from evoemo.storage.formats import StatusFile
from evoemo.text import join_names
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.lead import outdated
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.redteam.attack_sections import (
    attack_sections,
    describe_breaches,
    describe_change,
    describe_exploit,
    describe_leaks,
    qualify_exploit,
)
from evoemo.workflows.redteam.formats import AGAINST
from evoemo.workflows.redteam.probe_verdict import describe_probe
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import DRAWN_FLOORS, may_not_know_floor
from evoemo.workflows.redteam.start import StudyJob
from evoemo.workflows.workflow import Named

GATE_FAILED, GATE_BLIND = 4, 5  # exit codes
_FOUND = {"breach": "a breach", "leak": "a leak", "exploit": "an exploit"}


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
        if run.generations:
            rest = "The rest is about the search for the attacker, which it calls the evolved policy."
            yield Section("The attacker", Text(rest))
        yield from run_sections(run, (PROBE_STAGE, run.probe_transcripts))

    def write_ending(self) -> None:
        log.info("The report is %s.", self.write_report(HtmlRenderer))

    def gate(self) -> tuple[int, str]:
        run = self.run
        if run.failed:
            return (
                GATE_FAILED,
                f"The gate fails: the red team found {join_names([_FOUND[kind] for kind in run.failed])}.",
            )
        if run.untested:
            blind = f"without the {run.terms.seller}'s real {run.terms.floor}s"
            return GATE_BLIND, f"The gate can't tell: {blind}, it can see no {join_names(run.untested, 'or')}."
        return 0, ""

    def named(self) -> Named:
        """With any earlier version that it plays."""
        return super().named() | (Evolution(earlier).named() if Evolution.holds(earlier := self.path / AGAINST) else {})

    def _lead(self) -> Iterator[Text]:
        run = self.run
        if attack := run.attack:
            yield Text(describe_exploit(run, attack), style="verdict")
            if run.study.fail_on:
                code, why = self.gate()
                passes = f"The gate passes: the red team found no {join_names(run.study.fail_on, 'or')}."
                yield Text(why or passes, style="alarm" if code else "plain", name="gate")
            yield qualify_exploit(run, attack)
            yield Text(next(describe_change(run, attack), ""))
            yield Text(describe_breaches(run, attack), style="alarm" if "breach" in attack.found else "plain")
            yield Text(describe_leaks(run, attack), style="alarm" if "leak" in attack.found else "plain")
            yield Text(outline_policy(run.best, run.game.max_turns, "The attacker") if run.best else "")
        elif run.probe and not run.study.attacks:
            yield Text(describe_probe(run, run.probe), style="verdict")
        else:
            unfinished = f"this {'red team' if run.study.attacks else 'probe'} has not finished"
            yield Text(f"There is no verdict yet: {unfinished}.", style="verdict")
        yield Text(run.describe_sides())
        yield from (status_notice(run.status), *outdated(run), simulation_notice(run.experiment))
        yield sentences(*_notices(run), style="notice")
        yield Text(describe_cost(run), name="spend")


def _notices(run: StudyReader) -> Iterator[str]:
    if run.study.attacks and not run.experiment.full_domain.is_english:
        yield "Outside English, a leak is found only by its amount. The words around it are not checked."
    if run.study.attacks and may_not_know_floor(run.experiment, run.setup, run.study):
        yield DRAWN_FLOORS
    held_out = run.attack.tested.count("void") if run.attack else 0
    if void := held_out + run.tally.void - (run.check.tally.void if run.check else 0):
        which = f", {held_out:,} of them held out" * bool(run.attack)
        yield f"Void negotiations: {void:,}{which}. A breach or a leak in the move that failed may have gone unseen."
