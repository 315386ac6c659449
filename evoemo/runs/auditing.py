"""`evoemo audit`: rating a run's stored negotiations."""

import logging
from contextlib import closing

from evoemo.documents import store
from evoemo.errors import InputError
from evoemo.runs.arena import Venue
from evoemo.runs.cast import with_persona
from evoemo.runs.folder import Folder, sole_writer
from evoemo.runs.formats import AuditFile, StatusFile
from evoemo.runs.loading import Overrides, changed, differences
from evoemo.runs.meter import Meter
from evoemo.runs.run import Records
from evoemo.runs.starting import attempted

log = logging.getLogger(__name__)


def audit_run(folder: Folder, overrides: Overrides, holdout_only: bool, meter: Meter) -> StatusFile:
    """It takes the place of an earlier audit, whose verdicts stay in the journal."""
    with sole_writer(folder.path):
        records = Records(folder.path)
        if records.experiment.game == "chips":
            raise InputError("An audit checks claims about prices and items, which a chip game has none of.")
        experiment, look = changed(records.experiment, overrides), records.headline
        for key in differences(records.experiment, experiment):
            if not key.startswith(("honesty.judge", "limits")):
                raise InputError(f"An audit can set honesty.judge and limits, but not {key}.")
        played = [] if holdout_only else [with_persona(one, experiment) for one in records.searched()]
        if look:
            played += [with_persona(one, records.plans[look.number].experiment) for one in records.compared(look)]
        if not (jobs := [one for one in played if one.outcome != "void"]):
            raise InputError(f"{folder.path} has no negotiations to audit yet. Go on with `evoemo resume`.")
        log.info("Auditing %d negotiations. Judge: %s.", len(jobs), experiment.honesty.label)

        def work() -> None:
            draft = folder.audit_path / "draft.jsonl"
            with venue.arena(folder.journal, meter, 0, len(jobs)) as arena:
                arena.run("audit", jobs, draft, lambda _: None)
            (folder.audit_path / "audit.json").unlink(missing_ok=True)
            draft.replace(folder.audit_path / "transcripts.jsonl")
            stored = AuditFile(judge=experiment.honesty.label, look=look.number if look else None)
            store(folder.audit_path / "audit.json", stored)

        with closing(Venue(experiment.judging(), records.setup.prompts)) as venue:
            return attempted(work)
