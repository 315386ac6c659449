"""What a negotiation was worth to the side whose policy played it."""

import math
from dataclasses import dataclass
from typing import Protocol

from evoemo.errors import InputError, Stopped
from evoemo.market import merit
from evoemo.negotiation.transcript import Transcript
from evoemo.plugins import load_function
from evoemo.policy.cues import Role
from evoemo.text import one_line

TURN_COST = 0.02


class Objective(Protocol):
    def __call__(self, transcript: Transcript, /) -> float: ...


def savings(transcript: Transcript) -> float:
    """b = (ask − price) / (ask − cost): the buyer's share of the room to haggle. 0 without a deal."""
    if transcript.price is None:
        return 0.0
    item = transcript.item
    return merit.share(item.price - transcript.price, item.price - item.cost)


def _own_share(transcript: Transcript) -> float:
    return savings(transcript) if transcript.role == "buyer" or transcript.price is None else 1 - savings(transcript)


def ratio_reward(transcript: Transcript) -> float:
    """R = 1[deal] · b / (1 + ln turns). A seller has 1 − b in place of b."""
    return _own_share(transcript) / (1 + math.log(max(transcript.turns, 1)))


def difference_reward(transcript: Transcript) -> float:
    """R = 1[deal] · (b − a cost per turn), the paper's ablation."""
    return _own_share(transcript) - TURN_COST * transcript.turns if transcript.outcome == "deal" else 0.0


def utility(transcript: Transcript, role: Role | None = None) -> float:
    """(v_B − price) or (price − v_S), over (v_B − v_S). It is not clipped, and is 0 without a deal."""
    if transcript.price is None:
        return 0.0
    budget, cost = transcript.scenario.budget, transcript.item.cost
    buys = (role or transcript.role) == "buyer"
    return merit.share(budget - transcript.price if buys else transcript.price - cost, budget - cost)


def merit_parts(transcript: Transcript) -> merit.Parts:
    if transcript.price is None:
        return merit.Parts()
    item, budget = transcript.item, transcript.scenario.budget
    return merit.parts(transcript.price, ask=item.price, cost=item.cost, budget=budget, similarity=item.similarity)


@dataclass(frozen=True)
class _Own:
    name: str
    function: Objective

    def __call__(self, transcript: Transcript) -> float:
        try:
            if math.isfinite(reward := float(self.function(transcript))):
                return reward
            raise ValueError(f"it returned {reward}")
        except Exception as error:
            cause = one_line(repr(error), 200)
            raise Stopped(f"The objective {self.name} failed on {transcript.id} ({cause}). Mend it.") from None


def load_objective(name: str, weights: merit.Weights) -> Objective:
    if ":" in name:
        return _Own(name, load_function(name, "objective"))
    objectives: dict[str, Objective] = {
        "savings": ratio_reward,
        "savings-difference": difference_reward,
        "merit": lambda transcript: weights.of(merit_parts(transcript)),
        "utility": utility,
    }
    if name not in objectives:
        raise InputError(f"objective should be {', '.join(objectives)} or module:function, not {name!r}.")
    return objectives[name]
