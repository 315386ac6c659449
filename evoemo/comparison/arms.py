"""Who plays on the held-out scenarios."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from evoemo.comparison.ablations import ABLATIONS, without_wording
from evoemo.comparison.formats import ComparisonKind, ComparisonPlan
from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.negotiation import Candidate
from evoemo.policy import Policy, Role, baselines, neutral_state
from evoemo.storage.formats import Setup
from evoemo.storage.policy_file import load_policy

PLAIN_SELLER, NEITHER = "evolved, plain seller", "neither evolved"
Arms = tuple[dict[str, Candidate], tuple[tuple[str, str], ...]]  # the arms, and the steps toward honesty among them


class Winners(Protocol):
    """What a search returned."""

    @property
    def best(self) -> Policy: ...

    @property
    def front(self) -> tuple[Policy, ...]: ...

    @property
    def rival(self) -> Policy | None: ...


def apply_instructions(policy: Policy, experiment: Experiment, role: Role) -> Policy:
    """The policy for one side of the experiment, with that side's instructions where it has no wording."""
    told = experiment.instructions_for(role) if policy.first else {}
    told |= {state: one.text for state, one in policy.wordings.items()}
    return policy.model_copy(update={"role": role, "instructions": told, "wordings": {}}).in_domain(
        experiment.full_domain
    )


def load_arm(file: Path, experiment: Experiment) -> tuple[str, Policy]:
    """A policy from a file, and its name."""
    policy, known = load_policy(file), experiment.state_names
    if unknown := [state for state in policy.states if state not in known]:
        raise InputError(
            f"{file} has states that the agents can't play: {', '.join(unknown)}. They know {', '.join(known)}."
        )
    if policy.domain != (domain := experiment.full_domain.name) and not experiment.compare.other_domains:
        raise InputError(
            f"{file} was evolved for the domain {policy.domain}, and this one is {domain}. To play it here all the "
            "same, set compare.other_domains: true."
        )
    return file.resolve().parent.name if file.name == "best.json" else file.stem, policy


def point_name(policy: Policy, result: Winners) -> str:
    return "evolved" if policy.id == result.best.id else policy.id


def make_plan(
    setup: Setup, experiment: Experiment, result: Winners | None, others: Mapping[str, Policy] | None = None
) -> ComparisonPlan:
    """`others` has the policies from files. It is None for a run's own check, whose only baseline is vanilla."""
    arms, steps = _choose_arms(experiment, result, others)
    taken = {"source": setup.source, "prompts": setup.prompts, "scenarios": setup.holdout}
    taken |= {"adapters": setup.adapters, "code": setup.code}
    kind: ComparisonKind = "check" if others is None else "comparison"
    return ComparisonPlan(kind=kind, experiment=experiment, arms=arms, steps=steps, **taken)


def _choose_arms(experiment: Experiment, result: Winners | None, others: Mapping[str, Policy] | None) -> Arms:
    rival = result.rival if result else None
    policies = {point_name(one, result): one for one in (result.best, *result.front)} if result else {}
    for name in ("vanilla",) if others is None else experiment.baseline_names:
        policies[name] = apply_instructions(baselines(experiment.state_names)[name], experiment, experiment.lead)
    arms = {name: Candidate(policy, rival=rival) for name, policy in policies.items()}
    for strategy in () if others is None else experiment.compare.strategies:
        arms[strategy] = Candidate(policies["vanilla"], strategy, rival=rival)
    for variant in () if others is None else game_of(experiment).variants:
        arms[variant] = Candidate(policies["vanilla"], variant=variant)
    if result and rival:
        arms |= {PLAIN_SELLER: Candidate(result.best), NEITHER: Candidate(policies["vanilla"])}
    added = []
    for name, policy in (others or {}).items():
        added.append(_unused_name(name, arms))
        arms[added[-1]] = Candidate(policy.in_domain(experiment.full_domain), rival=rival)
    if not experiment.rates_honesty:
        return arms, ()
    if result and result.front:
        steps = [(point_name(result.front[0], result), point_name(result.front[-1], result))]
    elif result and experiment.honesty.minimum is not None and added:
        steps = [(name, "evolved") for name in added]
    else:
        steps = [("evolved", "evolved") if result else ("vanilla", "vanilla")]
    for plain, _ in steps[:]:
        arms[told := f"{plain}, told to be honest"] = Candidate(arms[plain].policy, honest=True, rival=rival)
        steps.append((plain, told))
    return arms, tuple((before, after) for before, after in steps if before != after)


def most_check_arms(experiment: Experiment) -> int:
    points = experiment.search_type.most_returned(experiment.search)
    return points + 1 + experiment.rates_honesty + 2 * (experiment.role == "both")


def explained(plan: ComparisonPlan, fixed: Iterable[str]) -> ComparisonPlan:
    """With the evolved policy's ablations, always-neutral and these `fixed` states."""
    experiment, evolved, arms = plan.experiment, plan.arms["evolved"], dict(plan.arms)
    for state in map(str, (neutral_state(experiment.state_names), *fixed)):
        steady = apply_instructions(baselines(experiment.state_names)[state], experiment, experiment.lead)
        arms.setdefault(state, Candidate(steady, rival=evolved.rival))
    parts = dict(ABLATIONS)
    if experiment.evolves_wording:
        parts["wording"] = partial(without_wording, experiment.instructions_for(experiment.lead))
    ablations: dict[str, str | None] = dict.fromkeys(parts)
    for part, without in parts.items():
        if policy := without(evolved.policy, game_of(experiment).max_turns):
            ablations[part] = name = _unused_name(f"without its {part}", arms)
            arms[name] = replace(evolved, policy=policy)
    return plan.model_copy(update={"arms": arms, "ablations": ablations})


def _unused_name(name: str, arms: Container[str]) -> str:
    return _unused_name(f"{name}+", arms) if name in arms or name == "evolved" else name
