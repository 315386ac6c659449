"""Which rating belongs to each of a run's negotiations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from evoemo.comparison.formats import ComparisonPlan
from evoemo.documents import load
from evoemo.errors import log
from evoemo.evaluation.tasks import with_code_checks
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript
from evoemo.negotiation.transcript import Audit
from evoemo.scoring.honesty.scale import CODE_ALONE
from evoemo.storage.transcripts import check_count, read_transcripts
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import AuditFile

AUDIT, RATED = "audit/audit.json", "audit/transcripts.jsonl"


def load_audit(folder: SearchFolder) -> AuditFile | None:
    """None, with a warning, if it has lost a file, or the comparison that it rated is no longer here."""
    path, rated = folder.path / AUDIT, folder.path / RATED
    if not (path.exists() or rated.exists()):
        return None
    audit = load(path, AuditFile, _how_to_renew(folder)) if path.exists() else None
    if audit and rated.exists() and (not audit.look or folder.comparisons.holds(audit.look, audit.source)):
        check_count([rated], audit.negotiations, _how_to_renew(folder))
        return audit
    log.warning("The audit is left out, as some of its files are gone. Run `evoemo audit %s` again.", folder.path)
    return None


def _how_to_renew(folder: SearchFolder) -> str:
    return f"Delete it and run `evoemo audit {folder.path}`, which replays the same judge's verdicts at no new cost."


class RunAudits:
    """That of `evoemo audit` comes first, and then one made as the negotiation ended.

    A held-out negotiation with neither gets the code checks. Tables, transcripts and exports all read from here, so
    they can't disagree.
    """

    def __init__(self, folder: SearchFolder, stored: AuditFile | None, plans: Mapping[int, ComparisonPlan]) -> None:
        self._folder, self.stored, self._plans = folder, stored, plans

    @cached_property
    def _ratings(self) -> dict[int, Audit]:
        if not (stored := self.stored):
            return {}
        scenarios = [*self._folder.setup.train, *(self._plans[stored.look].scenarios if stored.look else ())]
        rated = read_transcripts(self._folder.path / RATED, scenarios, _how_to_renew(self._folder))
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
