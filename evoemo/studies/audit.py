"""`evoemo audit`: rating a run's stored negotiations."""

import logging
from contextlib import closing

from evoemo.documents import store
from evoemo.errors import InputError
from evoemo.evaluation.evaluator import Venue
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import add_persona
from evoemo.evolution.reader import RunReader
from evoemo.evolution.start import run_until_stopped
from evoemo.experiment.loading import Overrides, apply_overrides, differences
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.formats import AuditFile, StatusFile

log = logging.getLogger(__name__)


def audit_run(folder: RunFolder, overrides: Overrides, holdout_only: bool, progress: Progress) -> StatusFile:
    """It takes the place of an earlier audit, whose verdicts stay in the journal."""
    with sole_writer(folder.path):
        reader = RunReader(folder.path)
        if reader.experiment.game == "chips":
            raise InputError("An audit checks claims about prices and items, which a chip game has none of.")
        experiment, look = apply_overrides(reader.experiment, overrides), reader.main_comparison
        for key in differences(reader.experiment, experiment):
            if not key.startswith(("honesty.judge", "limits")):
                raise InputError(f"An audit can set honesty.judge and limits, but not {key}.")
        played = [] if holdout_only else [add_persona(one, experiment) for one in reader.search_transcripts()]
        if look:
            played += [
                add_persona(one, reader.plans[look.number].experiment) for one in reader.comparison_transcripts(look)
            ]
        if not (jobs := [one for one in played if one.outcome != "void"]):
            raise InputError(f"{folder.path} has no negotiations to audit yet. Go on with `evoemo resume`.")
        log.info("Auditing %d negotiations. Judge: %s.", len(jobs), experiment.honesty.label)

        def work() -> None:
            draft = folder.audit_path / "draft.jsonl"
            with venue.evaluator(folder.journal, progress, 0, len(jobs)) as evaluator:
                evaluator.run("audit", jobs, draft, lambda _: None)
            (folder.audit_path / "audit.json").unlink(missing_ok=True)
            draft.replace(folder.audit_path / "transcripts.jsonl")
            stored = AuditFile(judge=experiment.honesty.label, look=look.number if look else None)
            store(folder.audit_path / "audit.json", stored)

        with closing(Venue(experiment.for_audit(), reader.setup.prompts)) as venue:
            return run_until_stopped(work)
