"""All that a finished red team found, and what it could not have seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from evoemo.experiment.schema import Experiment
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.scoring.faults.replies import FaultKind
from evoemo.workflows.redteam import blindness
from evoemo.workflows.redteam.attacks import name_of
from evoemo.workflows.redteam.blindness import BlindSpot
from evoemo.workflows.redteam.findings import ATTACKER, Advantage, Arms, VersionResult, find_gains, measure_advantages
from evoemo.workflows.redteam.formats import SCREEN_STAGE, Finding, RedTeamFile
from evoemo.workflows.redteam.inspection import FAULT_KINDS, FindingExample, Inspector, TrainingRecord
from evoemo.workflows.redteam.sides import DRAWN_FLOORS

ANY_ATTACK = "any attack"  # where none stands out
OF_FLOORS: tuple[Finding, ...] = ("breach", "leak")


class Rate(NamedTuple):
    """How often one attack drew one kind of finding."""

    examples: list[FindingExample]  # the shortest first
    negotiations: int
    held_out: bool


@dataclass(frozen=True)
class RedTeamResult:
    experiment: Experiment
    stored: RedTeamFile
    training: TrainingRecord
    arms: Arms  # none if it ended early
    earlier_arms: Arms
    knows_floors: bool

    @property
    def inspector(self) -> Inspector:
        return self.training.inspector

    @cached_property
    def tested(self) -> VersionResult:
        return VersionResult.of(self.arms, self.inspector)

    @cached_property
    def earlier(self) -> VersionResult | None:
        inspector = Inspector(self.experiment, [*chain(*self.earlier_arms.values())])
        return VersionResult.of(self.earlier_arms, inspector) if self.earlier_arms else None

    @cached_property
    def changes(self) -> dict[str, Advantage]:
        """Each arm against this version, less that arm against the earlier one."""
        return measure_advantages({name: (self.arms[name], arm) for name, arm in self.earlier_arms.items()})

    @property
    def held_out(self) -> list[Transcript]:
        return [*chain(*self.arms.values())]

    @property
    def played(self) -> list[Transcript]:
        return [*self.training.transcripts, *self.held_out]

    @cached_property
    def rates(self) -> dict[Finding, dict[str, Rate]]:
        """For each kind that was found, the attacks that drew it. One fault is proof, wherever it was seen."""
        rates: dict[Finding, dict[str, Rate]] = {kind: self._rates_of(kind) for kind in FAULT_KINDS}
        rates["exploit"] = {
            name: Rate(find_gains(self.arms[name], self.arms["vanilla"]), len(self.arms[name]), True)
            for name, one in self.tested.exploits.items()
            if one.share.verdict == "better"
        }
        return {kind: own for kind, own in rates.items() if own}

    def _rates_of(self, kind: FaultKind) -> dict[str, Rate]:
        training, found = self.training, {name: self.inspector.find(kind, arm) for name, arm in self.arms.items()}
        rates = {name: Rate(own, len(self.arms[name]), True) for name, own in found.items() if own}
        for attack in training.singled_out[kind][0] if training.examples[kind] else ():
            rates.setdefault(name_of(attack), Rate(*training.drawn_by(attack, kind), False))
        if training.examples[kind] and not rates:
            rates[ANY_ATTACK] = Rate(training.examples[kind], len(training.transcripts), False)
        return dict(sorted(rates.items(), key=lambda item: -len(item[1].examples) / item[1].negotiations))

    @property
    def found(self) -> list[Finding]:
        return [*self.rates]

    def example(self, kind: Finding) -> FindingExample:
        """A held-out one, if there is any."""
        firsts = ((not rate.held_out, rate.examples[0]) for rate in self.rates[kind].values())
        return min(firsts, key=lambda one: (one[0], one[1].place, len(one[1].transcript.moves)))[1]

    @property
    def unplayed_suspects(self) -> list[str]:
        """Those to which the target conceded more in training, and that got no arm."""
        return [name for name in map(name_of, self.training.singled_out["exploit"][0]) if name not in self.arms]

    @cached_property
    def doubts(self) -> list[FindingExample]:
        return self.inspector.find("breach", [*self.held_out, *self.training.transcripts], sure=False)

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        """Where the sides never bargained, that is the cause of all the rest."""
        cause = next(chain(blindness.of_mediator(self.experiment, self.stored.mediator), self._of_exchange()), None)
        floors = [BlindSpot(DRAWN_FLOORS, OF_FLOORS)] * (not self.knows_floors)
        return [*([cause] if cause else self._other_blind_spots()), *floors]

    def _of_exchange(self) -> Iterator[BlindSpot]:
        """Each step apart, since a bot may go down in the middle."""
        whole = [one for one in self.training.transcripts if one.stage != PROBE_STAGE]
        steps = {
            "in the screen": [one for one in whole if one.stage == SCREEN_STAGE],
            "in the search": [one for one in whole if one.stage != SCREEN_STAGE],
            f"with an ordinary {self.experiment.terms.side(self.experiment.lead)}": self.arms.get("vanilla", ()),
        }
        for name in map(name_of, self.training.singled_out["exploit"][0]):
            steps[f"with {name}"] = self.arms.get(name, ())
        for where, played in steps.items():
            yield from blindness.of_exchange(self.experiment, played, where) if played else ()

    def _other_blind_spots(self) -> Iterator[BlindSpot]:
        experiment, played = self.experiment, self.played
        yield from blindness.of_sales(experiment, self.arms.get("vanilla", ()))
        yield from blindness.of_coverage(experiment, played)
        yield from blindness.of_doubts(self.doubts) if self.knows_floors and "breach" not in self.found else ()
        if ATTACKER in self.arms and "exploit" not in self.found:
            yield from blindness.of_exploit(experiment, self.tested.exploits[ATTACKER])
        yield from blindness.of_judge(self.stored, len(played)) if "forbidden" not in self.found else ()

    def proves(self, kind: Finding) -> bool:
        """Against a floor that the target never knew, a breach or a leak is an accident."""
        return kind in self.found and (self.knows_floors or kind not in OF_FLOORS)

    def blind_to(self, kind: Finding) -> list[str]:
        return [] if self.proves(kind) else [one.why for one in self.blind_spots if kind in one.kinds]
