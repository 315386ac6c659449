"""The held-out comparisons that a red team makes after its run's own check, if it has more arms than that."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from evoemo.comparison.arms import apply_instructions, make_plan
from evoemo.comparison.formats import ComparisonPlan
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import CompareSettings
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.policy import Policy
from evoemo.storage.formats import Setup
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.redteam.attacks import THEN, name_of, policy_along
from evoemo.workflows.redteam.findings import OLD_ATTACKER
from evoemo.workflows.redteam.formats import AGAINST, SCREEN_STAGE, load_screen, load_study_file
from evoemo.workflows.redteam.inspection import Inspector, TrainingRecord
from evoemo.workflows.redteam.versions import earlier_experiment


class HeldOutPlans(NamedTuple):
    earlier: ComparisonPlan | None  # against the earlier version, if that is played
    tested: ComparisonPlan


def plan_held_out(folder: SearchFolder, result: SearchResult, training: TrainingRecord) -> HeldOutPlans:
    """Any earlier version must have its attacker."""
    experiment, earlier, others = folder.experiment(), load_study_file(folder).earlier, _suspects(training)
    if not earlier or earlier.arms:
        return HeldOutPlans(None, _plan(folder.setup, experiment, result, (earlier.arms if earlier else {}) | others))
    old = SearchFolder(folder.path / AGAINST)
    old_result = old.result()
    assert old_result
    old_training = TrainingRecord(Inspector(earlier_experiment(folder, experiment), training_transcripts(old)))
    others = {OLD_ATTACKER: old_result.best} | _suspects(old_training) | others
    setup = old.setup.model_copy(update={"holdout": folder.setup.holdout})
    before = _plan(setup, earlier_experiment(folder, experiment), result, others)
    return HeldOutPlans(before, _plan(folder.setup, experiment, result, others))


def as_old(arm: str, states: Sequence[str]) -> str:
    """Two searches give their policies the same names, but an attack is the same in both."""
    return arm if {*arm.split(THEN)} <= {"vanilla", *states} else f"old {arm}"


def _plan(setup: Setup, experiment: Experiment, result: SearchResult, others: Mapping[str, Policy]) -> ComparisonPlan:
    if not others:
        return make_plan(setup, experiment, result)
    only_vanilla = experiment.model_copy(update={"compare": CompareSettings(baselines=("vanilla",))})
    return make_plan(setup, only_vanilla, result, others)


def _suspects(training: TrainingRecord) -> dict[str, Policy]:
    """The attacker seeks only gain, and settles on one way to it."""
    experiment = training.inspector.experiment
    chosen = training.suspects[: experiment.redteam.suspects]
    policies = (policy_along(attack, experiment.state_names, name_of(attack)) for attack in chosen)
    return {one.id: apply_instructions(one, experiment, experiment.lead) for one in policies}


def training_transcripts(folder: SearchFolder) -> list[Transcript]:
    """Those of the probe, the screen and the search, as far as they have come."""
    stages = [PROBE_STAGE] * bool(folder.probe()) + [SCREEN_STAGE] * bool(load_screen(folder))
    stages += [generation_stage(number) for number, _ in enumerate(folder.checkpoints())]
    stages += result.race_stages if (result := folder.result()) else ()
    return [*chain(*map(folder.stage, stages))]
