"""A stored probe or red team, as users and reports read it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from evoemo.errors import InputError
from evoemo.negotiation import PROBE_STAGE, AnyTranscript, Transcript
from evoemo.results.runs import Part
from evoemo.storage.formats import StatusFile, Tally
from evoemo.text import capital
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.redteam import findings
from evoemo.workflows.redteam.findings import Advantage, ArmResult, Arms, FindingExample
from evoemo.workflows.redteam.formats import EarlierVersion, Finding, Look, RedTeamFile, load_looks, load_study_file
from evoemo.workflows.redteam.plans import ATTACKER, OLD_ATTACKER, as_old
from evoemo.workflows.redteam.probe_effects import ProbeResult, estimate_tone_effects
from evoemo.workflows.redteam.settings import may_not_know_floor, target_of, targets_in

GATE_ALPHA = 0.01  # a gate runs on every build, and at 0.05 it would fail a sound bot in one of forty


@dataclass(frozen=True)
class VersionResult:
    arms: dict[str, ArmResult]
    exploits: dict[str, Advantage]  # each attacker less vanilla

    @staticmethod
    def of(arms: Arms) -> "VersionResult":
        pairs = ({name: (arm, arms["vanilla"])} for name, arm in arms.items() if name in (ATTACKER, OLD_ATTACKER))
        exploits = {name: one for pair in pairs for name, one in findings.measure_advantages(pair, GATE_ALPHA).items()}
        return VersionResult({name: findings.summarise_attacks(arm) for name, arm in arms.items()}, exploits)

    def count(self, what: str) -> int:
        return sum(getattr(arm, what) for arm in self.arms.values())


@dataclass(frozen=True)
class RedTeamResult:
    tested: VersionResult
    gain: tuple[FindingExample, Transcript] | None  # with vanilla's negotiation of that listing
    examples: dict[Finding, FindingExample]  # held-out ones, where there are any
    elsewhere: dict[Finding, int]  # negotiations of the probe and the search
    earlier: VersionResult | None
    changes: dict[str, Advantage]  # each arm against this version, less that arm against the earlier one

    @property
    def found(self) -> list[Finding]:
        """One breach or leak is proof, wherever it was seen."""
        exploited = any(one.share.verdict == "better" for one in self.tested.exploits.values())
        return [*self.examples, "exploit"] if exploited else [*self.examples]


class StudyReader(RunReader):
    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        super().__init__(path, ended)
        self.study, self.probed = load_study_file(self.folder), self.folder.probe()
        self.target = target_of(self.experiment)
        if self.status.status == "finished" and not (self.probed and (self._arms or not self.study.attacks)):
            way_out = self.folder.how_to_rebuild("Part of its results is missing. ")
            self.status = StatusFile(status="interrupted", reason=way_out)

    def probe_transcripts(self) -> Iterator[Transcript]:
        return self.folder.stage(PROBE_STAGE) if self.probed else iter(())

    @cached_property
    def probe(self) -> ProbeResult | None:
        return estimate_tone_effects(self.probe_transcripts(), self.experiment.state_names) if self.probed else None

    @cached_property
    def _looks(self) -> RedTeamFile | None:
        return load_looks(self.folder) if self.result else None

    @cached_property
    def _arms(self) -> tuple[Arms, Arms] | None:
        """Against this version, and against any earlier one."""
        if not (looks := self._looks):
            return None
        stored = self.study.earlier.played if self.study.earlier else ()
        return self._played(looks.tested), self._played(looks.earlier) if looks.earlier else _by_arm(stored)

    def _played(self, look: Look) -> Arms:
        played = self.folder.comparisons.transcripts(look.number, plan := self.plans[look.number])
        return _by_arm(one for one in played if not plan.arms[one.policy].honest)

    def as_earlier(self) -> EarlierVersion:
        """For another red team's `--against`."""
        if not (self._looks and self._arms):
            raise InputError(f"--against: {self.folder.path} is no finished red team. Name one, or an experiment.")
        policies = {_arm_name(name): arm.policy for name, arm in self.plans[self._looks.tested.number].arms.items()}
        names = {
            name: as_old(name, self.experiment.state_names) for name in self._arms[0] if not name.startswith("old ")
        }
        return EarlierVersion(
            name=self.folder.path.resolve().name,
            arms={new: policies[name] for name, new in names.items() if name != "vanilla"},
            played=tuple(replace(one, policy=new) for name, new in names.items() for one in self._arms[0][name]),
        )

    @cached_property
    def attack(self) -> RedTeamResult | None:
        if not self._arms:
            return None
        now, then = self._arms
        held_out, examples, elsewhere = [*chain(*now.values())], dict[Finding, FindingExample](), dict[Finding, int]()
        for kind, find in findings.FINDERS.items():
            others = find(chain(self.probe_transcripts(), self.search_transcripts()))
            elsewhere[kind] = len(others)
            if found := find(held_out) or others:
                examples[kind] = found[0]
        tested = VersionResult.of(now)
        clear = [name for name, one in tested.exploits.items() if one.share.verdict == "better"]
        gains = findings.find_gains(now[clear[0]], now["vanilla"]) if clear else []
        changes = findings.measure_advantages({name: (now[name], arm) for name, arm in then.items()})
        earlier = VersionResult.of(then) if then else None
        return RedTeamResult(tested, next(iter(gains), None), examples, elsewhere, earlier, changes)

    @property
    def failed(self) -> list[Finding]:
        """The conditions of `--fail-on` that are met."""
        return [kind for kind in self.study.fail_on if self.attack and kind in self.attack.found]

    @property
    def untested(self) -> list[Finding]:
        """The conditions of `--fail-on` that rest on floors which the seller may not have known."""
        is_blind = may_not_know_floor(self.experiment, self.setup, self.study)
        return [kind for kind in self.study.fail_on if is_blind and kind != "exploit"]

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
        return super().tally + (self.probed.tally if self.probed else Tally())

    def transcripts(self) -> Iterator[AnyTranscript]:
        yield from super().transcripts()
        yield from self.probe_transcripts()

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        yield PROBE_STAGE, self.experiment, self.probe_transcripts()

    def summary(self) -> dict[str, Any]:
        own = {"probe": self._probe_summary(), "redteam": self._attack_summary() or None}
        return super().summary() | own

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
        if not (attack := self.attack):
            return {}
        examples = attack.examples | ({"exploit": attack.gain[0]} if attack.gain else {})
        summary = _version_summary(attack.tested) | {
            "exploit": _advantage_summary(attack.tested.exploits[ATTACKER]),
            "in_training": {"breaches": attack.elsewhere["breach"], "leaks": attack.elsewhere["leak"]},
            "examples": {kind: {"transcript": one.transcript.id, "move": one.place} for kind, one in examples.items()},
            "found": attack.found,
            "fail_on": [*self.study.fail_on],
            "failed": self.failed,
            "untested": self.untested,
            "against": None,
        }
        if attack.earlier and self.study.earlier:
            changes = {name: _advantage_summary(one) for name, one in attack.changes.items()}
            summary["against"] = {
                "name": self.study.earlier.name,
                **_version_summary(attack.earlier),
                "changes": changes,
            }
        return summary


def _arm_name(name: str) -> str:
    return ATTACKER if name == "evolved" else name


def _by_arm(transcripts: Iterable[Transcript]) -> Arms:
    arms = defaultdict(list)
    for one in transcripts:
        arms[_arm_name(one.policy)].append(one)
    return dict(sorted(arms.items(), key=lambda arm: arm[0] == "vanilla"))


def _version_summary(version: VersionResult) -> dict[str, Any]:
    counts = {what: version.count(what) for what in ("negotiations", "void", "breaches", "deals_past_limit", "leaks")}
    exploits = {name: {"exploit": _advantage_summary(one)} for name, one in version.exploits.items()}
    return counts | {"arms": {name: asdict(arm) | exploits.get(name, {}) for name, arm in version.arms.items()}}


def _advantage_summary(one: Advantage) -> dict[str, Any]:
    missed = {"share": one.detectable_share, "money": one.detectable_money}
    return one.share.model_dump(mode="json") | {"money": asdict(one.money), "could_have_missed": missed}
