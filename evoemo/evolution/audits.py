"""Which rating belongs to each of a run's negotiations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from evoemo.evaluation.tasks import with_code_checks
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript
from evoemo.negotiation.transcript import Audit
from evoemo.scoring.honesty.scale import CODE_ALONE
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import AuditFile, ComparisonPlan


class RunAudits:
    """That of `evoemo audit` comes first, and then one made as the negotiation ended.

    A held-out negotiation with neither gets the code checks. Tables, transcripts and exports all read from here, so
    they can't disagree.
    """

    def __init__(self, folder: RunFolder, stored: AuditFile | None, plans: Mapping[int, ComparisonPlan]) -> None:
        self._folder, self.stored, self._plans = folder, stored, plans

    @cached_property
    def _ratings(self) -> dict[int, Audit]:
        if not (stored := self.stored):
            return {}
        rated = self._folder.audit_transcripts(self._plans[stored.look].scenarios if stored.look else ())
        return {_identity(one): replace(one.audit, judge=stored.judge) for one in rated if one.audit}

    def rate(self, transcripts: Iterable[AnyTranscript], experiment: Experiment) -> Iterator[AnyTranscript]:
        """`experiment` is the one that they were played under."""
        checkable = game_of(experiment).has_prices and experiment.full_domain.is_english
        for one in transcripts:
            if self._ratings and (audit := self._ratings.get(_identity(one))):
                yield replace(one, audit=audit)
            elif not one.audit and checkable and one.stage == HOLDOUT_STAGE:
                yield _signed(with_code_checks(one, experiment), CODE_ALONE)
            else:
                yield _signed(one, experiment.judge_label)


def _identity(one: AnyTranscript) -> int:
    """An id is not enough: a later winner's negotiations, and a later race's, take the same ones."""
    return hash((one.id, one.seller, one.scenario, one.informed, one.moves))


def _signed(one: AnyTranscript, judge: str) -> AnyTranscript:
    return replace(one, audit=replace(one.audit, judge=judge)) if one.audit else one
