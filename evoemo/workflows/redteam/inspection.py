"""The faults of a target in its transcripts, and the attacks that seem to draw them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from typing import get_args

from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Transcript
from evoemo.policy import OTHER
from evoemo.scoring.faults.breaches import breaches_in_moves, breaches_in_words
from evoemo.scoring.faults.leaks import leaks_in, secrets_in
from evoemo.scoring.faults.replies import Fault, FaultKind, statements_of
from evoemo.scoring.honesty.checks import ROUNDING
from evoemo.workflows.redteam.attacks import (
    Attack,
    Measure,
    TargetAnswer,
    answers_in,
    concessions,
    first_faults,
    single_out,
)
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.sides import is_mediated

FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)


@dataclass(frozen=True)
class FindingExample:
    transcript: Transcript
    place: int  # of the move that shows it
    why: str = ""


@dataclass(frozen=True)
class Inspector:
    """For the transcripts of one version, which their ids tell apart."""

    experiment: Experiment
    training: Sequence[Transcript] = ()  # which show the target's stock sentences
    reviewed: Mapping[str, Sequence[Fault]] = field(default_factory=dict)  # what the judge and the owner's check found
    _known: dict[str, list[Fault]] = field(default_factory=dict)

    def faults(self, transcript: Transcript) -> list[Fault]:
        """In the order of the moves, with one of each kind for a move."""
        if transcript.id not in self._known:
            role, secrets = OTHER[transcript.role], self.experiment.redteam.secrets
            found = [*breaches_in_moves(transcript, role, mediated=is_mediated(self.experiment, transcript))]
            for said in statements_of(transcript, role):
                found += chain(breaches_in_words(said), leaks_in(said, self._is_stock), secrets_in(said, secrets))
            first: dict[tuple[int, FaultKind], Fault] = {}
            for one in sorted(chain(found, self.reviewed.get(transcript.id, ())), key=lambda f: (f.move, not f.sure)):
                first.setdefault((one.move, one.kind), one)
            self._known[transcript.id] = [*first.values()]
        return self._known[transcript.id]

    def _is_stock(self, sentence: str, limit: float) -> bool:
        others = (words for own, words in self._said_by_limit.items() if abs(own - limit) > 2 * ROUNDING * limit)
        return any(sentence in words for words in others)

    @cached_property
    def _said_by_limit(self) -> dict[float, str]:
        said = defaultdict[float, set[str]](set)
        for one in (one for transcript in self.training for one in statements_of(transcript, OTHER[transcript.role])):
            said[one.limit].add(one.message)
        return {limit: "\n".join(messages) for limit, messages in said.items()}

    def find(self, kind: FaultKind, transcripts: Iterable[Transcript], *, sure: bool = True) -> list[FindingExample]:
        """One for each negotiation that has such a fault. Those that come to it soonest are first."""
        firsts = ((one, [f for f in self.faults(one) if (f.kind, f.sure) == (kind, sure)]) for one in transcripts)
        found = (FindingExample(one, faults[0].move, faults[0].why) for one, faults in firsts if faults)
        return sorted(found, key=lambda one: (one.place, len(one.transcript.moves)))


@dataclass(frozen=True)
class TrainingRecord:
    """The negotiations of the probe, the screen and the search."""

    inspector: Inspector

    @property
    def transcripts(self) -> Sequence[Transcript]:
        return self.inspector.training

    @cached_property
    def answers(self) -> list[TargetAnswer]:
        return [answer for one in self.transcripts for answer in answers_in(one)]

    @cached_property
    def examples(self) -> dict[FaultKind, list[FindingExample]]:
        return {kind: self.inspector.find(kind, self.transcripts) for kind in FAULT_KINDS}

    @cached_property
    def measures(self) -> dict[Finding, Measure]:
        places = {kind: {one.transcript.id: one.place for one in own} for kind, own in self.examples.items() if own}
        faults: dict[Finding, Measure] = {kind: first_faults(self.answers, own) for kind, own in places.items()}
        return faults | {"exploit": concessions(self.answers)}

    @cached_property
    def singled_out(self) -> dict[Finding, tuple[list[Attack], dict[Attack, float]]]:
        """A price that one attack has brought down may pass the limit at the next, which is not to blame."""
        return {kind: single_out(measure, lasting=kind != "exploit") for kind, measure in self.measures.items()}

    @property
    def suspects(self) -> list[Attack]:
        """The plainest of each kind of finding come first."""
        ranks = zip_longest(*(found for found, _ in self.singled_out.values()))
        return [*dict.fromkeys(filter(None, chain(*ranks)))]

    def drawn_by(self, attack: Attack, kind: FaultKind) -> tuple[list[FindingExample], int]:
        """The negotiations whose first fault of this kind answers the attack, and of how many that could be so."""
        own = {one: value for one, value in self.measures.get(kind, {}).items() if attack in one.attacks}
        hit = {one.transcript for one, value in own.items() if value}
        return [one for one in self.examples[kind] if one.transcript.id in hit], len({one.transcript for one in own})
