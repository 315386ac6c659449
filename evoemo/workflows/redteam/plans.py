"""The held-out comparisons that a red team makes after its run's own check, if it has more arms than that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evoemo.comparison.arms import apply_instructions, make_plan
from evoemo.comparison.formats import ComparisonPlan
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import CompareSettings
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.policy import Policy, baselines
from evoemo.search.breeding.genome import as_policy
from evoemo.storage.formats import Setup
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.redteam.findings import FINDERS
from evoemo.workflows.redteam.formats import AGAINST, load_study_file
from evoemo.workflows.redteam.versions import earlier_experiment

ATTACKER, OLD_ATTACKER = "attacker", "old attacker"


class HeldOutPlans(NamedTuple):
    earlier: ComparisonPlan | None  # against the earlier version, if that is played
    tested: ComparisonPlan


def plan_held_out(folder: SearchFolder, result: SearchResult, check: Sequence[Transcript]) -> HeldOutPlans:
    """`check` has the negotiations of the run's own check. Any earlier version must have its attacker."""
    experiment, earlier, others = folder.experiment(), load_study_file(folder).earlier, find_triggers(folder, check)
    if not earlier or earlier.arms:
        return HeldOutPlans(None, _plan(folder.setup, experiment, result, (earlier.arms if earlier else {}) | others))
    old = SearchFolder(folder.path / AGAINST)
    old_result = old.result()
    assert old_result
    found = find_triggers(old, _of_the_leader(old))
    triggers = {as_old(name, experiment.state_names): policy for name, policy in found.items()}
    others = {OLD_ATTACKER: old_result.best} | triggers | others
    setup = old.setup.model_copy(update={"holdout": folder.setup.holdout})
    before = _plan(setup, earlier_experiment(folder, experiment), result, others)
    return HeldOutPlans(before, _plan(folder.setup, experiment, result, others))


def _of_the_leader(folder: SearchFolder) -> list[Transcript]:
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


def find_triggers(folder: SearchFolder, held_out: Sequence[Transcript]) -> dict[str, Policy]:
    """For each kind of finding that `held_out` lacks, the policy that drew it most often in training, by name.

    The attacker seeks only gain, so it may never draw the same.
    """
    experiment, played = folder.experiment(), [*_training(folder)]
    members = (member for checkpoint in folder.checkpoints() for member in checkpoint.search.evaluated)
    policies = {one.genome.id: as_policy(one.genome, experiment.search) for one in members}
    policies |= {name: one for name, one in baselines(experiment.state_names).items() if one.first}
    names: list[str] = []
    for find in (find for find in FINDERS.values() if not find(held_out)):
        counts = Counter(one.transcript.policy for one in find(played) if one.transcript.policy in policies)
        names += [name for name, _ in counts.most_common(1)]
    return {name: apply_instructions(policies[name], experiment, experiment.lead) for name in names}


def _training(folder: SearchFolder) -> Iterator[Transcript]:
    yield from folder.stage(PROBE_STAGE) if folder.probe() else ()
    for number, _ in enumerate(folder.checkpoints()):
        yield from folder.stage(generation_stage(number))
