"""What must hold before a stored run plays again."""

from pathlib import Path

from evoemo.errors import InputError
from evoemo.experiment.precision import as_journalled, automatic_models, fix_precision
from evoemo.experiment.references import references_in
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import edited_prompts
from evoemo.models import spend_in
from evoemo.storage.folder import RunFolder
from evoemo.storage.trust import require_trust


def reopen(folder: RunFolder, experiment: Experiment, *, reads_prompts: bool = False) -> Experiment:
    """`experiment` is the stored one with the user's changes. Returns it with the run's own precision."""
    require_trust_in(folder, experiment, reads_prompts=reads_prompts)
    if (stored := folder.experiment()).seller_mix().keys() - folder.setup.prompts.sellers.keys():
        raise InputError(
            f"{folder.experiment_file} has other sellers than the run began with. Restore it from a backup."
        )
    return keep_precision(fix_precision(experiment, stored), folder.journal)


def require_trust_in(folder: RunFolder, experiment: Experiment, *, reads_prompts: bool = False) -> None:
    """For what `experiment` takes from the folder. A prompt's file counts only where its text is not the stored one."""
    stored = folder.experiment()
    taken = sorted(references_in(stored).keys() & references_in(experiment).keys())
    as_stored = {side.prompt for side in stored.sides().values()} - {*edited_prompts(stored, folder.setup.prompts)}
    needed = [one for one in taken if one.kind != "file" or (reads_prompts and one.name not in as_stored)]
    require_trust(folder.experiment_file, needed)


def keep_precision(experiment: Experiment, journal: Path) -> Experiment:
    return as_journalled(experiment, spend_in(journal).versions) if automatic_models(experiment) else experiment
