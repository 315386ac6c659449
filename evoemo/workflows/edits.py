"""What an edit to the user's own code means for a run that has begun. Its rewards must keep to one scale."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from evoemo.errors import InputError, log
from evoemo.experiment.references import Reference
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import edited_code, edited_prompts
from evoemo.negotiation import PROBE_STAGE, AnyTranscript
from evoemo.plugins import code_digest, is_findable
from evoemo.scoring.objectives import is_own
from evoemo.storage.folder import RunFolder
from evoemo.storage.trust import untrusted

# A mean reward as it is stored, and a way to work it out again with today's objective.
StoredMean = tuple[float, Callable[[], float]]


def gives_other_rewards(means: Sequence[StoredMean], *, edited: bool) -> bool:
    """Code that is as it was may still read a file that has changed. But one that is noisy differs from itself too."""
    for stored, again in means if edited else means[-1:]:
        if not math.isclose(now := again(), stored, rel_tol=1e-9, abs_tol=1e-12):
            return edited or again() == now
    return False


def refuse_other_scale(folder: RunFolder, experiment: Experiment, means: Sequence[StoredMean]) -> None:
    setup, name = folder.setup, experiment.objective
    if not is_own(name):
        return
    edited = setup.code.get(name) != code_digest(name)
    if gives_other_rewards(means, edited=edited) or (edited and setup.prior and not means and name in setup.code):
        reuse = f" With --set search.prior={folder.path}, it scores these negotiations anew." * setup.searches
        raise InputError(
            f"The objective {name} has changed since {folder.path} was scored, and going on would mix two scales. "
            f"Put it back as it was, or start anew.{reuse * bool(means)}"
        )


def adopt_edits(folder: RunFolder, experiment: Experiment, means: Sequence[StoredMean]) -> None:
    """Before a run plays on. Another scale is refused, and a side's new code is noted for its results to name."""
    refuse_other_scale(folder, experiment, means)
    setup, name = folder.setup, experiment.objective
    for path in edited_prompts(experiment, setup.prompts):
        log.warning("%s has changed. This run goes on with the prompt that it began with.", path)
    sides = [one for one in edited_code(experiment, setup.code) if one != name and is_findable(one)]
    for one in sides:
        log.warning("The code of %s has changed. This run's earlier negotiations are from the old code.", one)
    if edited_code(experiment, setup.code) and all(map(is_findable, setup.code)):
        edits = setup.edits | dict.fromkeys(sides if means else (), len(means))
        folder.save_setup(setup.model_copy(update={"code": experiment.code(), "edits": edits}))


def restore_rewards(
    transcripts: Iterable[AnyTranscript], experiment: Experiment, folder: RunFolder, is_unchanged: Callable[[], bool]
) -> Iterator[AnyTranscript]:
    """Earlier releases stored no rewards of a user's objective. They are worked out only by trusted, unchanged code."""
    name, scorer, asked = experiment.objective, None, False
    for one in transcripts:
        lacks = is_own(name) and one.outcome != "void" and not one.rewards and one.stage != PROBE_STAGE
        if lacks and not asked:
            asked = True
            if untrusted(folder.experiment_file, [Reference("code", name)]):
                _leave_out(name, f"To have them worked out, run: evoemo trust {folder.path}")
            elif is_findable(name) and is_unchanged():
                scorer = experiment.scorer()
            else:
                _leave_out(name, "Its code has changed or gone since.")
        if lacks and scorer:
            one = scorer.with_rewards(one, experiment.roles)
        yield one


def _leave_out(name: str, why: str) -> None:
    log.warning("An earlier release stored no rewards of %s, so they are left out. %s", name, why)
