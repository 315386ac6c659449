"""The held-out comparisons that a red team makes after its run's own check, if it has more arms than that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evoemo.comparison.arms import make_plan
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import CompareSettings
from evoemo.negotiation import Transcript
from evoemo.policy import Policy
from evoemo.storage.folder import AGAINST, RunFolder, generation_stage
from evoemo.storage.formats import ComparisonPlan, SearchResult, Setup
from evoemo.studies.redteam.triggers import find_triggers
from evoemo.studies.redteam.versions import earlier_experiment

ATTACKER, OLD_ATTACKER = "attacker", "old attacker"


class HeldOutPlans(NamedTuple):
    earlier: ComparisonPlan | None  # against the earlier version, if that is played
    tested: ComparisonPlan


def plan_held_out(folder: RunFolder, result: SearchResult, check: Sequence[Transcript]) -> HeldOutPlans:
    """`check` has the negotiations of the run's own check. Any earlier version must have its attacker."""
    experiment, earlier, others = folder.experiment(), folder.study().earlier, find_triggers(folder, check)
    if not earlier or earlier.arms:
        return HeldOutPlans(None, _plan(folder.setup, experiment, result, (earlier.arms if earlier else {}) | others))
    old = RunFolder(folder.path / AGAINST)
    old_result = old.result()
    assert old_result
    found = find_triggers(old, _of_the_leader(old))
    triggers = {as_old(name, experiment.state_names): policy for name, policy in found.items()}
    others = {OLD_ATTACKER: old_result.best} | triggers | others
    setup = old.setup.model_copy(update={"holdout": folder.setup.holdout})
    before = _plan(setup, earlier_experiment(folder, experiment), result, others)
    return HeldOutPlans(before, _plan(folder.setup, experiment, result, others))


def _of_the_leader(folder: RunFolder) -> list[Transcript]:
    """The last negotiations of a search's best policy, in place of a check."""
    last = folder.last_checkpoint()
    leader = [one.genome.id for one in last.search.evaluated[:1]] if last else []
    played = folder.stage(generation_stage(last.summary.generation)) if last else ()
    return [one for one in played if one.policy in leader]


def as_old(arm: str, states: Sequence[str]) -> str:
    """Two searches give their policies the same names."""
    return arm if arm in ("vanilla", *states) else f"old {arm}"


def _plan(setup: Setup, experiment: Experiment, result: SearchResult, others: Mapping[str, Policy]) -> ComparisonPlan:
    if not others:
        return make_plan(setup, experiment, result)
    only_vanilla = experiment.model_copy(update={"compare": CompareSettings(baselines=("vanilla",))})
    return make_plan(setup, only_vanilla, result, others)
