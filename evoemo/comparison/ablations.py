"""A policy without one of its parts, to show what that part is worth."""

from collections.abc import Callable

import numpy as np

from evoemo.policy import Policy, Schedule, neutral_state
from evoemo.search.breeding.operators import Matrix

ALIKE = 0.02  # a smaller difference in a chance or a temperature is none
COUNTED_TURNS = 5


def _shares(policy: Policy, turns: int) -> Matrix:
    """[turn, state], without its reactions."""
    shares = [np.eye(len(policy.states))[policy.opening]]
    while len(shares) < min(turns, COUNTED_TURNS):
        shares.append(shares[-1] @ np.array(policy.transitions))
    return np.array(shares)


def _with_rows(policy: Policy, rows: Matrix, **more: object) -> Policy:
    return policy.model_copy(update={"transitions": tuple(map(tuple, rows.tolist())), **more})


def _without_opening(policy: Policy, turns: int) -> Policy | None:
    """It opens neutral. It then goes on as after its own opening, unless it has a use for the neutral row."""
    neutral, rows = policy.states.index(neutral_state(policy.states)), np.array(policy.transitions)
    if policy.opening == neutral:
        return None
    if _shares(policy, turns)[:, neutral].sum() < 0.5:
        rows[neutral] = rows[policy.opening]
    return _with_rows(policy, rows, first=policy.states[neutral])


def _without_order(policy: Policy, turns: int) -> Policy | None:
    """After its opening it shows the same states as often, but draws each at random."""
    shares = _shares(policy, turns)
    if len(later := shares[1:]) < 2:
        return None
    mix, used = later.mean(axis=0), shares[:-1].sum(axis=0)
    is_same = used @ np.abs(np.array(policy.transitions) - mix).max(axis=1) < ALIKE * used.sum()
    return None if is_same else _with_rows(policy, np.tile(mix / mix.sum(), (len(mix), 1)))


def _without_temperature(policy: Policy, turns: int) -> Policy | None:
    """It has the baselines' schedule."""
    is_same = all(abs(policy.schedule.at(turn) - Schedule().at(turn)) < ALIKE for turn in range(turns))
    return None if is_same else policy.model_copy(update={"temperature": Schedule()})


def _without_reactions(policy: Policy, _: int) -> Policy | None:
    reacts = policy.adaptation or any(np.ptp(shifts) > ALIKE for shifts in policy.reactions.values())
    return policy.model_copy(update={"reactions": {}, "adaptation": 0}) if reacts else None


def without_wording(own: dict[str, str], policy: Policy, turns: int) -> Policy | None:
    """It has the run's `own` instructions."""
    return policy.model_copy(update={"instructions": own}) if policy.instructions != own else None


# Each takes the most turns of a negotiation, and gives None if the policy has no such part to lose.
ABLATIONS: dict[str, Callable[[Policy, int], Policy | None]] = {
    "opening": _without_opening,
    "order": _without_order,
    "temperature": _without_temperature,
    "reactions": _without_reactions,
}
