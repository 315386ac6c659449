"""What a new study starts from: old logs, or a search against a model."""

from pathlib import Path

from evoemo.errors import InputError
from evoemo.policy import Role
from evoemo.search.learning.evidence import Evidence
from evoemo.settings import validate
from evoemo.storage.logs import LOGS, load_logs
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.live.settings import LiveSettings


def load_prior(path: Path, settings: LiveSettings) -> tuple[LiveSettings, Evidence]:
    """The study takes the prior's role and states, unless it was given its own."""
    role, states, evidence = _read(path)
    own = settings.model_dump(exclude_unset=True)
    settings = validate(LiveSettings, {"role": role, "states": states} | own, f"prior {path}")
    if (settings.role, [*settings.states]) != (role, [*states]):
        raise InputError(f"prior: {path} is of a {role} with the states {', '.join(states)}. Use the same.")
    return settings, evidence.as_prior(1, foreign=True)


def _read(path: Path) -> tuple[Role, dict[str, str], Evidence]:
    if (path / LOGS).exists():
        logs = load_logs(path)
        return logs.role, logs.states, logs.evidence()
    if not SearchFolder(path).holds_run:
        raise InputError(f"prior: {path} is no folder that `evoemo learn` or `evoemo evolve` has finished.")
    run = RunReader(path)
    if not (evidence := run.learned.evidence) or not run.best:
        raise InputError(f"prior: {path} has no finished generation of a search. Resume it first.")
    own, best = run.experiment.instructions_for(run.best.role), run.best.instructions
    return run.best.role, best, evidence.around(own, best) if evidence.wordings else evidence
