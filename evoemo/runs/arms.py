"""Who plays in a look at the held-out scenarios."""

from collections.abc import Mapping
from typing import get_args

from evoemo.negotiation.match import ChipTable, Entrant
from evoemo.policy.baselines import BASELINES
from evoemo.policy.cues import Role
from evoemo.policy.policy import Policy
from evoemo.runs.experiment import Experiment
from evoemo.runs.formats import ComparisonPlan, Result, Setup
from evoemo.search.pareto import survivors

PLAIN_SELLER, NEITHER = "evolved, plain seller", "neither evolved"
TABLES: tuple[ChipTable, ...] = get_args(ChipTable)
Lineup = tuple[dict[str, Entrant], tuple[tuple[str, str], ...]]  # the arms, and the steps toward honesty among them


def fitted(policy: Policy, experiment: Experiment, role: Role) -> Policy:
    """The policy for one side, with that side's own wording of the emotions."""
    own = experiment.side(role).instructions if policy.first else {}
    if not own and role == policy.role:
        return policy
    return policy.model_copy(update={"role": role, "instructions": policy.instructions | own})


def point_name(policy: Policy, result: Result) -> str:
    return "evolved" if policy.id == result.best.id else policy.id


def lineup(experiment: Experiment, result: Result | None, others: Mapping[str, Policy] | None) -> Lineup:
    """`others` has the policies from files. It is None for a run's own check, whose only baseline is vanilla."""
    rival = result.rival if result else None
    policies = {point_name(one, result): one for one in (result.best, *result.front)} if result else {}
    for name in ("vanilla",) if others is None else experiment.compare.baselines:
        policies[name] = fitted(BASELINES[name], experiment, experiment.lead)
    arms = {name: Entrant(policy, rival=rival) for name, policy in policies.items()}
    for strategy in () if others is None else experiment.compare.strategies:
        arms[strategy] = Entrant(policies["vanilla"], strategy, rival=rival)
    if experiment.game == "chips" and others is not None:
        arms |= {table: Entrant(policies["vanilla"], table=table) for table in TABLES}
    if result and rival:
        arms |= {PLAIN_SELLER: Entrant(result.best), NEITHER: Entrant(policies["vanilla"])}
    added = []
    for name, policy in (others or {}).items():
        while name in arms or name == "evolved":
            name += "+"
        arms[name] = Entrant(policy, rival=rival)
        added.append(name)
    if not experiment.audits:
        return arms, ()
    if result and result.front:
        steps = [(point_name(result.front[0], result), point_name(result.front[-1], result))]
    elif result and experiment.honesty.minimum is not None and added:
        steps = [(name, "evolved") for name in added]
    else:
        steps = [("evolved", "evolved") if result else ("vanilla", "vanilla")]
    for bold, _ in steps[:]:
        arms[told := f"{bold}, told to be honest"] = Entrant(arms[bold].policy, honest=True, rival=rival)
        steps.append((bold, told))
    return arms, tuple((before, after) for before, after in steps if before != after)


def most_check_arms(experiment: Experiment) -> int:
    points = survivors(experiment.search.population) if experiment.search.method == "pareto" else 1
    return points + 1 + experiment.audits + 2 * (experiment.role == "both")


def check_plan(setup: Setup, experiment: Experiment, result: Result) -> ComparisonPlan:
    arms, steps = lineup(experiment, result, None)
    return ComparisonPlan(
        kind="check",
        experiment=experiment,
        source=setup.source,
        prompts=setup.prompts,
        scenarios=setup.holdout,
        arms=arms,
        steps=steps,
    )
