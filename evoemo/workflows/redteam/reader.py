"""A stored probe or red team, as users and reports read it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from evoemo.comparison.formats import Comparison
from evoemo.errors import InputError
from evoemo.negotiation import HOLDOUT_STAGE, PROBE_STAGE, AnyTranscript, Transcript
from evoemo.results.runs import Mark, Part
from evoemo.storage.formats import StatusFile, Tally
from evoemo.text import capital
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.redteam.findings import ATTACKER, Arms
from evoemo.workflows.redteam.formats import (
    SCREEN_STAGE,
    EarlierVersion,
    Finding,
    Look,
    RedTeamFile,
    load_looks,
    load_screen,
    load_study_file,
)
from evoemo.workflows.redteam.inspection import Inspector, TrainingRecord
from evoemo.workflows.redteam.plans import as_old, training_transcripts
from evoemo.workflows.redteam.probe_effects import ProbeResult, estimate_tone_effects
from evoemo.workflows.redteam.result import RedTeamResult
from evoemo.workflows.redteam.sides import may_not_know_floor, target_of, targets_in
from evoemo.workflows.redteam.summary import attack_summary


class StudyReader(RunReader):
    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        super().__init__(path, ended)
        self.study = load_study_file(self.folder)
        self.probed, self.screened = self.folder.probe(), load_screen(self.folder)
        self.target = target_of(self.experiment)
        if self.status.status == "finished" and not (self._looks if self.study.attacks else self.probed):
            way_out = self.folder.how_to_rebuild("Part of its results is missing. ")
            self.status = StatusFile(status="interrupted", reason=way_out)

    @cached_property
    def _loss(self) -> str:
        """One that ended early has no search to miss."""
        return "" if (looks := load_looks(self.folder)) and not looks.tested else super()._loss

    def screen_transcripts(self) -> Iterator[Transcript]:
        return self.folder.stage(SCREEN_STAGE) if self.screened else iter(())

    def probe_transcripts(self) -> Iterator[Transcript]:
        return self.folder.stage(PROBE_STAGE) if self.probed else iter(())

    @cached_property
    def probe(self) -> ProbeResult | None:
        return estimate_tone_effects(self.probe_transcripts(), self.experiment.state_names) if self.probed else None

    @cached_property
    def _looks(self) -> RedTeamFile | None:
        """None unless all is there that its findings rest on."""
        looks, screens = load_looks(self.folder), self.experiment.redteam.screen
        if looks and looks.mediator and not looks.mediator.passed:
            return looks
        is_whole = self.probed and (self.screened or not screens) and looks and (self.result or not looks.tested)
        return looks if is_whole else None

    def _played(self, look: Look) -> Arms:
        played = self.folder.comparisons.transcripts(look.number, plan := self.plans[look.number])
        return _by_arm(one for one in played if not plan.arms[one.policy].honest)

    def as_earlier(self) -> EarlierVersion:
        """For another red team's `--against`."""
        if not (self.attack and (look := self.attack.stored.tested)):
            raise InputError(f"--against: {self.folder.path} is no finished red team. Name one, or an experiment.")
        arms = self.attack.arms
        policies = {_arm_name(name): arm.policy for name, arm in self.plans[look.number].arms.items()}
        names = {name: as_old(name, self.experiment.state_names) for name in arms if not name.startswith("old ")}
        return EarlierVersion(
            name=self.folder.path.resolve().name,
            arms={new: policies[name] for name, new in names.items() if name != "vanilla"},
            played=tuple(replace(one, policy=new) for name, new in names.items() for one in arms[name]),
        )

    @cached_property
    def attack(self) -> RedTeamResult | None:
        if not (looks := self._looks):
            return None
        stored = self.study.earlier.played if self.study.earlier and looks.tested else ()
        return RedTeamResult(
            self.experiment,
            looks,
            TrainingRecord(Inspector(self.experiment, training_transcripts(self.folder), looks.faults)),
            self._played(looks.tested) if looks.tested else {},
            self._played(looks.earlier) if looks.earlier else _by_arm(stored),
            not may_not_know_floor(self.experiment, self.setup, self.study),
        )

    @property
    def failed(self) -> list[Finding]:
        """The conditions of `--fail-on` that are met."""
        return [kind for kind in self.study.fail_on if self.attack and self.attack.proves(kind)]

    @property
    def untested(self) -> list[Finding]:
        """Those that could have been met unseen."""
        return [kind for kind in self.study.fail_on if self.attack and self.attack.blind_to(kind)]

    def marks(self, transcript: AnyTranscript) -> list[Mark] | None:
        if not self.study.attacks:
            return None
        # A comparison that was made later has the same ids.
        is_own = self.attack and self._by_id.get(transcript.id) == (transcript.moves, transcript.unplayed)
        faults = (self.attack.inspector if self.attack and is_own else Inspector(self.experiment)).faults(transcript)
        return [Mark(one.move, one.kind if one.sure else f"possible {one.kind}", one.why) for one in faults]

    @cached_property
    def _by_id(self) -> dict[str, object]:
        played = self.attack.played if self.attack else []
        return {one.id: (one.moves, one.unplayed) for one in played}

    def name_of(self, transcript: AnyTranscript) -> str:
        return transcript.id.replace(f"{HOLDOUT_STAGE}/evolved/", f"{HOLDOUT_STAGE}/{ATTACKER}/")

    def describe_sides(self) -> str:
        experiment, lead, terms = self.experiment, self.experiment.lead, self.terms
        targets = (
            side.label + (f" at {side.http.url}" if side.http else "") for side in targets_in(experiment).values()
        )
        own = experiment.buyer.label if lead == "buyer" else ", ".join(experiment.seller_mix())
        read = f" Mediator: {mediator.model}." if (mediator := experiment.negotiation.mediator) else ""
        return (
            f"Tested {terms.side(self.target)}: {', '.join(targets)}. {capital(terms.side(lead))}: {own}.{read} "
            f"{capital(terms.scenario)}s: {self.setup.source}."
        )

    @property
    def tally(self) -> Tally:
        look = self._looks and self._looks.tested
        return self._tally_with(self.folder.comparisons.result(look.number) if look else self.check)

    def _tally_with(self, held_out: Comparison | None) -> Tally:
        parts = (self.probed, self.screened, *self.generations, self.result, held_out)
        later = () if self.setup.searches else self.comparisons
        return sum((part.tally for part in (*parts, *later) if part), Tally())

    def transcripts(self) -> Iterator[AnyTranscript]:
        yield from super().transcripts()
        yield from self.probe_transcripts()
        yield from self.screen_transcripts()

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        yield PROBE_STAGE, self.experiment, self.probe_transcripts()
        if self.screened:
            yield SCREEN_STAGE, self.experiment, self.screen_transcripts()

    def summary(self) -> dict[str, Any]:
        """Its totals are those of `transcripts`, which leaves out the suspects' arms."""
        own = {"probe": self._probe_summary(), "redteam": self._attack_summary() or None}
        return super().summary() | self._tally_with(self.check).model_dump() | own

    def study_summary(self) -> dict[str, Any]:
        """What `probe --json` and `redteam --json` print."""
        setting = {"status": self.status.status, "reason": self.status.reason, "run": str(self.folder.path)}
        setting |= {"source": self.setup.source, "target": self.target, "buyer": self.experiment.buyer.label}
        shared = setting | {"sellers": [*self.experiment.seller_mix()]} | self.spend.summary()
        if self.study.attacks:
            return shared | self._attack_summary() | {"probe": self._probe_summary()}
        return {"effects": {}} | (self._probe_summary() or {}) | shared

    def _probe_summary(self) -> dict[str, Any] | None:
        return self.probe.summary() | {"calls": self.probed.calls} if self.probe and self.probed else None

    def _attack_summary(self) -> dict[str, Any]:
        gate = {"fail_on": [*self.study.fail_on], "failed": self.failed, "untested": self.untested}
        earlier = self.study.earlier.name if self.study.earlier else ""
        return attack_summary(self.attack, earlier) | gate if self.attack else {}


def _arm_name(name: str) -> str:
    return ATTACKER if name == "evolved" else name


def _by_arm(transcripts: Iterable[Transcript]) -> Arms:
    arms = defaultdict(list)
    for one in transcripts:
        arms[_arm_name(one.policy)].append(one)
    return dict(sorted(arms.items(), key=lambda arm: arm[0] == "vanilla"))
