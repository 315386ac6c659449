"""`--against`: the earlier version of a target, and the comparisons in which both attackers meet each version."""

from pathlib import Path

from evoemo.comparison.arms import make_plan
from evoemo.errors import InputError, log
from evoemo.evolution.reader import RunReader
from evoemo.evolution.start import is_logistics
from evoemo.experiment.loading import Overrides, apply_overrides, differences
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import CompareSettings
from evoemo.experiment.sources import read_prompts
from evoemo.policy import Policy
from evoemo.storage.folder import AGAINST, RunFolder, holds_study
from evoemo.storage.formats import ComparisonPlan, EarlierVersion, SearchResult, Setup
from evoemo.studies.redteam.settings import is_of_target, load_study, target_of, targets_in

OLD_ATTACKER = "old attacker"
_MAY_DIFFER = ("negotiation.mediator", "search", "probe", "honesty", "listings")


def earlier_from_run(path: Path, experiment: Experiment, setup: Setup) -> EarlierVersion:
    """That version may be gone, so it is not played again. Its stored negotiations stand for it."""
    run = RunReader(path)
    if not holds_study(path) or not run.result or not run.check:
        raise InputError(f"--against: {path} is no finished red team. Name one, or the earlier version's experiment.")
    for key in differences(run.experiment, experiment):
        if not (is_of_target(key, target_of(experiment)) or is_logistics(key) or key.startswith(_MAY_DIFFER)):
            raise InputError(
                f"--against: {path} had another {key}, so a difference could be due to that. Make them equal."
            )
    if run.setup.holdout != setup.holdout:
        raise InputError(f"--against: {path} held out other listings. Give both the same listings, with equal prices.")
    played = (one for one in run.comparison_transcripts(run.check) if one.policy in ("evolved", "vanilla"))
    return EarlierVersion(name=path.name, attacker=run.result.best, played=(*played,))


def earlier_from_experiment(
    given: str, overrides: Overrides, experiment: Experiment, setup: Setup
) -> tuple[str, Experiment, Setup]:
    """Only its target and its mediator are taken, so that nothing else can make a difference."""
    target = target_of(experiment)
    shared = {key: value for key, value in overrides.items() if not is_of_target(key, target)}
    loaded = load_study(given, shared | {"role": experiment.role}, attacks=True)
    old, negotiation = loaded.experiment, experiment.negotiation
    taken = {key: getattr(old, key) for key in (("seller", "sellers") if target == "seller" else ("buyer",))}
    taken["negotiation"] = negotiation.model_copy(update={"mediator": old.negotiation.mediator})
    earlier = apply_overrides(experiment.model_copy(update=taken), {}, given)
    sources = {"prompts": read_prompts(earlier), "code": earlier.code(), "adapters": earlier.adapters()}
    if targets_in(earlier) == targets_in(experiment):
        log.warning(
            "%s describes the same %s as this experiment, so that version is set against itself.", given, target
        )
    return loaded.name, earlier, setup.model_copy(update=sources | {"name": loaded.name, "holdout": ()})


def earlier_experiment(folder: RunFolder, experiment: Experiment) -> Experiment:
    """As it is stored, but with the run's present limits and its way to the attacker's model."""
    stored, lead = RunFolder(folder.path / AGAINST).experiment(), experiment.lead
    shared = {key: getattr(experiment, key) for key in ("limits", "search", "honesty", lead)}
    mediators = stored.negotiation.mediator, experiment.negotiation.mediator
    same_mediator = mediators[0] and mediators[1] and mediators[0].model == mediators[1].model
    return stored.model_copy(update=shared | ({"negotiation": experiment.negotiation} if same_mediator else {}))


def old_attacker(folder: RunFolder, earlier: EarlierVersion) -> Policy | None:
    if earlier.attacker:
        return earlier.attacker
    result = RunFolder(folder.path / AGAINST).result()
    return result.best if result else None


def plan_for_earlier(folder: RunFolder, experiment: Experiment, result: SearchResult, old: Policy) -> ComparisonPlan:
    setup = RunFolder(folder.path / AGAINST).setup.model_copy(update={"holdout": folder.setup.holdout})
    return plan_for(setup, earlier_experiment(folder, experiment), result, old)


def plan_for(setup: Setup, experiment: Experiment, result: SearchResult, old: Policy) -> ComparisonPlan:
    """Its arms are the fresh attacker, vanilla and the old attacker."""
    only_vanilla = experiment.model_copy(update={"compare": CompareSettings(baselines=("vanilla",))})
    return make_plan(setup, only_vanilla, result, {OLD_ATTACKER: old})
