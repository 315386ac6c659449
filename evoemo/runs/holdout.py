"""One look at the held-out scenarios: the check at the end of a run, or a full comparison."""

from collections import defaultdict
from typing import Any

from evoemo.documents import store
from evoemo.models.settings import LOGISTICS
from evoemo.policy.baselines import BASELINES
from evoemo.policy.policy import Policy
from evoemo.runs.arena import Arena
from evoemo.runs.experiment import Experiment
from evoemo.runs.folder import Folder
from evoemo.runs.formats import Comparison, ComparisonPlan, People
from evoemo.runs.slots import holdout_slots
from evoemo.runs.verdicts import Observation, describe, judge, observe
from evoemo.scoring.objectives import load_objective

STAGE = "holdout"  # the same for every look, so a negotiation that two looks share is paid for once


def baselines(experiment: Experiment) -> dict[str, Policy]:
    return {name: instructed(policy, experiment) for name, policy in BASELINES.items()}


def instructed(policy: Policy, experiment: Experiment) -> Policy:
    """The policy with the experiment's own wording of the emotions."""
    own = experiment.buyer.instructions
    return policy.model_copy(update={"instructions": policy.instructions | own}) if own and policy.first else policy


def check_plan(folder: Folder, experiment: Experiment, best: Policy) -> ComparisonPlan:
    setup = folder.setup
    return ComparisonPlan(
        kind="check",
        experiment=experiment,
        source=setup.source,
        prompts=setup.prompts,
        scenarios=setup.holdout,
        arms={"evolved": best, "vanilla": BASELINES["vanilla"]},
    )


def _essence(plan: ComparisonPlan) -> dict[str, Any]:
    """Equal for plans that play and judge the same negotiations. It is never stored, so settings can be added."""
    unused: dict[str, Any] = dict.fromkeys(("search", "limits", "listings", "scenarios"), True)
    unused |= {"buyer": LOGISTICS, "seller": LOGISTICS, "sellers": True, "negotiation": {"mediator": LOGISTICS}}
    unused["compare"] = True if plan.kind == "check" else {"policies"}
    sellers = [one.model_dump(mode="json", exclude=LOGISTICS) for one in plan.experiment.seller_mix().values()]
    return plan.model_dump(mode="json", exclude={"experiment": unused}) | {"sellers": sellers}


def _number(folder: Folder, plan: ComparisonPlan) -> int:
    """That of the same look if it was begun before, or else the next."""
    plans, essence = folder.comparison_plans(), _essence(plan)
    return next((number for number, old in plans.items() if _essence(old) == essence), max(plans, default=0) + 1)


def stored_look(folder: Folder, plan: ComparisonPlan) -> Comparison | None:
    return folder.comparison(_number(folder, plan))


def repeats(plan: ComparisonPlan) -> int:
    return 1 if plan.kind == "check" else plan.experiment.compare.repeats


def look(folder: Folder, arena: Arena, plan: ComparisonPlan, people: People | None = None) -> Comparison:
    number = _number(folder, plan)
    path, experiment = folder.comparison_path(number), plan.experiment
    store(path / "plan.json", plan)

    objective = load_objective(experiment.objective)
    seen: dict[str, list[Observation]] = defaultdict(list)
    tally = arena.play(
        STAGE,
        [policy.model_copy(update={"id": name}) for name, policy in plan.arms.items()],
        holdout_slots(experiment, plan.scenarios, repeats(plan)),
        path / "transcripts.jsonl",
        lambda transcript: seen[transcript.policy].append(observe(transcript, objective)),
    )
    evolved = plan.arms.get("evolved")
    if evolved:
        pairs = {name: (seen["evolved"], arm) for name, arm in seen.items() if name != "evolved"}
    else:
        pairs = {name: (arm, seen["vanilla"]) for name, arm in seen.items() if name != "vanilla"}
    comparison = Comparison(
        number=number,
        kind=plan.kind,
        reference="evolved" if evolved else "vanilla",
        policy=evolved.id if evolved else None,
        source=plan.source,
        buyer=experiment.buyer.agent or experiment.buyer.model,
        sellers=tuple(experiment.seller_mix()),
        scenarios=len(plan.scenarios),
        repeats=repeats(plan),
        correction=experiment.compare.correction,
        arms={name: describe(arm) for name, arm in seen.items()},
        versus=judge(pairs, experiment.compare.correction),
        people=people,
        tally=tally,
    )
    store(path / "result.json", comparison)
    return comparison
