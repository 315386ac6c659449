"""Who plays in a look at the held-out scenarios."""

from collections.abc import Mapping
from typing import get_args

from evoemo.experiment.schema import Experiment
from evoemo.negotiation.match import Candidate, ChipTable
from evoemo.policy.baselines import BASELINES
from evoemo.policy.cues import Role
from evoemo.policy.policy import Policy
from evoemo.search.pareto import survivors
from evoemo.storage.formats import ComparisonPlan, SearchResult, Setup

PLAIN_SELLER, NEITHER = "evolved, plain seller", "neither evolved"
CHIP_ARMS: tuple[ChipTable, ...] = get_args(ChipTable)
Lineup = tuple[dict[str, Candidate], tuple[tuple[str, str], ...]]  # the arms, and the steps toward honesty among them


def apply_instructions(policy: Policy, experiment: Experiment, role: Role) -> Policy:
    """The policy for one side, with that side's own wording of the emotions."""
    own = experiment.side(role).instructions if policy.first else {}
    if not own and role == policy.role:
        return policy
    return policy.model_copy(update={"role": role, "instructions": policy.instructions | own})


def point_name(policy: Policy, result: SearchResult) -> str:
    return "evolved" if policy.id == result.best.id else policy.id


def choose_arms(experiment: Experiment, result: SearchResult | None, others: Mapping[str, Policy] | None) -> Lineup:
    """`others` has the policies from files. It is None for a run's own check, whose only baseline is vanilla."""
    rival = result.rival if result else None
    policies = {point_name(one, result): one for one in (result.best, *result.front)} if result else {}
    for name in ("vanilla",) if others is None else experiment.compare.baselines:
        policies[name] = apply_instructions(BASELINES[name], experiment, experiment.lead)
    arms = {name: Candidate(policy, rival=rival) for name, policy in policies.items()}
    for strategy in () if others is None else experiment.compare.strategies:
        arms[strategy] = Candidate(policies["vanilla"], strategy, rival=rival)
    if experiment.game == "chips" and others is not None:
        arms |= {table: Candidate(policies["vanilla"], table=table) for table in CHIP_ARMS}
    if result and rival:
        arms |= {PLAIN_SELLER: Candidate(result.best), NEITHER: Candidate(policies["vanilla"])}
    added = []
    for name, policy in (others or {}).items():
        while name in arms or name == "evolved":
            name += "+"
        arms[name] = Candidate(policy, rival=rival)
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
        arms[told := f"{bold}, told to be honest"] = Candidate(arms[bold].policy, honest=True, rival=rival)
        steps.append((bold, told))
    return arms, tuple((before, after) for before, after in steps if before != after)


def most_check_arms(experiment: Experiment) -> int:
    points = survivors(experiment.search.population) if experiment.search.method == "pareto" else 1
    return points + 1 + experiment.audits + 2 * (experiment.role == "both")


def plan_check(setup: Setup, experiment: Experiment, result: SearchResult) -> ComparisonPlan:
    arms, steps = choose_arms(experiment, result, None)
    return ComparisonPlan(
        kind="check",
        experiment=experiment,
        source=setup.source,
        prompts=setup.prompts,
        scenarios=setup.holdout,
        arms=arms,
        steps=steps,
    )
