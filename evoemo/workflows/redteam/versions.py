"""`--against`: the earlier version of a target."""

from evoemo.agents.settings import SideSettings
from evoemo.errors import InputError, log
from evoemo.experiment.loading import apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import read_prompts
from evoemo.policy.states import ATTACKS
from evoemo.storage.formats import Setup
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.lifecycle import is_logistics
from evoemo.workflows.redteam.formats import AGAINST
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.sides import is_of_target, target_of, targets_in

_MAY_DIFFER = ("negotiation.mediator", "search", "probe", "honesty", "listings", "redteam", "harden")


def check_comparable(run: SearchFolder, experiment: Experiment, setup: Setup) -> None:
    """For an earlier red team, whose stored negotiations stand for a version that may be gone."""
    old = fix_precision(run.experiment())
    added = {*experiment.state_names} - {*old.state_names}  # the old attacker and its stored negotiations show none
    same_states = all(experiment.state_table.get(name) == state for name, state in old.state_table.items())
    for key in differences(old, experiment):
        if (key == "states" and same_states) or key.rpartition(".likes.")[2] in {*added, *ATTACKS}:
            continue
        if not (is_of_target(key, target_of(experiment)) or is_logistics(key) or key.startswith(_MAY_DIFFER)):
            raise InputError(
                f"--against: {run.path} had another {key}, which could explain a difference. Make it equal."
            )
    if run.setup.holdout != setup.holdout:
        raise InputError(f"--against: {run.path} held out other listings. Give both the same, at the same prices.")


def earlier_from_experiment(
    given: str, overrides: Overrides, experiment: Experiment, setup: Setup
) -> tuple[str, Experiment, Setup]:
    """Only its target and its mediator are taken, so that nothing else can make a difference."""
    target = target_of(experiment)
    shared = {key: value for key, value in overrides.items() if not is_of_target(key, target)}
    loaded = load_study(given, shared | {"role": experiment.role}, attacks=True)
    old = loaded.experiment
    if targets_in(fix_precision(old)) == targets_in(experiment):
        log.warning(
            "%s describes the same %s as this experiment, so that version is set against itself.", given, target
        )
    sides = [_named_earlier(side) for side in targets_in(old).values()]
    taken: dict[str, object] = {target: sides[0]}
    if target == "seller":
        taken["sellers"] = (*sides,) if old.sellers else ()
        taken["seller"] = old.seller if old.sellers else sides[0]
    taken["negotiation"] = experiment.negotiation.model_copy(update={"mediator": old.negotiation.mediator})
    earlier = fix_precision(apply_overrides(experiment.model_copy(update=taken), {}, given))
    sources = {"prompts": read_prompts(earlier), "code": earlier.code(), "adapters": earlier.adapters()}
    return loaded.name, earlier, setup.model_copy(update=sources | {"name": loaded.name, "holdout": ()})


def _named_earlier(side: SideSettings) -> SideSettings:
    """Two versions may differ only behind their addresses. Under one name, the journal would replay one for both."""
    return side.model_copy(update={"name": f"earlier {side.name or 'version'}"[:100]})


def earlier_experiment(folder: SearchFolder, experiment: Experiment) -> Experiment:
    """As it is stored, but with the run's present limits and its way to the attacker's model."""
    stored, lead = SearchFolder(folder.path / AGAINST).experiment(), experiment.lead
    shared = {key: getattr(experiment, key) for key in ("limits", "search", "honesty", lead)}
    mediators = stored.negotiation.mediator, experiment.negotiation.mediator
    same_mediator = mediators[0] and mediators[1] and mediators[0].model == mediators[1].model
    return stored.model_copy(update=shared | ({"negotiation": experiment.negotiation} if same_mediator else {}))
