"""The buyers that an evolved policy has to beat."""

from collections.abc import Mapping
from functools import cache

from evoemo.policy.emotions import EMOTIONS
from evoemo.policy.policy import Policy


@cache
def baselines(states: tuple[str, ...] = EMOTIONS) -> Mapping[str, Policy]:
    stay = tuple(tuple(float(row == column) for column in states) for row in states)
    return {
        "vanilla": Policy(id="vanilla", states=states, transitions=stay, first=None, instructions={}),
        "uniform": Policy(id="uniform", states=states, transitions=((1 / len(states),) * len(states),) * len(states)),
        **{str(state): Policy(id=str(state), states=states, transitions=stay, first=state) for state in states},
    }
