"""`evoemo audit`: rating a run's stored negotiations."""

from contextlib import closing

from evoemo.documents import store
from evoemo.errors import InputError, log
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import add_persona
from evoemo.experiment.loading import apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.scoring.honesty.scale import NOT_CHECKED
from evoemo.storage.folder import sole_writer
from evoemo.storage.formats import StatusFile
from evoemo.storage.reopening import reopen
from evoemo.storage.transcripts import save_transcripts
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import AuditFile
from evoemo.workflows.evolve.ratings import AUDIT, RATED
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.lifecycle import run_until_stopped


def audit_run(
    folder: SearchFolder, overrides: Overrides, holdout_only: bool, progress: Progress, chosen: int | None = None
) -> StatusFile | None:
    """It takes the place of an earlier audit, whose verdicts stay in the journal. None if nothing can rate the run."""
    with sole_writer(folder.path):
        folder.check_journal()
        reader = RunReader(folder.path, audits=False, chosen=chosen)
        reader.require_whole()
        if not reader.game.has_prices:
            raise InputError(f"An audit checks claims about prices and items, which a {reader.game.name} has none of.")
        experiment, comparison = apply_overrides(reader.experiment, overrides), reader.main_comparison
        for key in differences(reader.experiment, experiment):
            if not key.startswith(("honesty.judge", "limits")):
                raise InputError(f"An audit can set honesty.judge and limits, but not {key}.")
        if experiment.judge_label == NOT_CHECKED:
            return None
        rating = reopen(folder, experiment.for_audit())
        played = [] if holdout_only else [add_persona(one, experiment) for one in reader.search_transcripts()]
        if comparison:
            compared = reader.plans[comparison.number].experiment
            played += [add_persona(one, compared) for one in reader.stored_transcripts(comparison)]
        if not (played := [one for one in played if one.outcome != "void"]):
            raise InputError(f"{folder.path} has no negotiations to audit yet. Go on with `evoemo resume`.")
        log.info("Auditing %d negotiations. Judge: %s.", len(played), experiment.judge_label)

        def work() -> None:
            with evaluator.journalling(folder, len(played)):
                evaluator.announce_audit("The audit", played)
                save_transcripts(draft := (folder.path / RATED).with_stem("draft"), evaluator.audit("audit", played))
            (folder.path / AUDIT).unlink(missing_ok=True)
            draft.replace(folder.path / RATED)
            look = comparison.number if comparison else None
            source = folder.comparisons.digest(look) if look else None
            stored = AuditFile(judge=experiment.judge_label, look=look, source=source, negotiations=len(played))
            store(folder.path / AUDIT, stored)

        with closing(Evaluator(rating, reader.setup.prompts, progress)) as evaluator:
            return run_until_stopped(work)
