"""What a negotiation was worth to the buyer."""

import math
from dataclasses import dataclass
from typing import Protocol

from evoemo.errors import InputError, Stopped
from evoemo.negotiation.transcript import Transcript
from evoemo.plugins import load_function
from evoemo.text import one_line

TURN_COST = 0.02


class Objective(Protocol):
    def __call__(self, transcript: Transcript, /) -> float: ...


def savings(transcript: Transcript) -> float:
    """b = (ask − price) / (ask − cost): the buyer's share of the room to haggle. 0 without a deal."""
    if transcript.price is None:
        return 0.0
    scenario = transcript.scenario
    return (scenario.price - transcript.price) / (scenario.price - scenario.cost)


def ratio_reward(transcript: Transcript) -> float:
    """R = 1[deal] · b / (1 + ln turns)."""
    return savings(transcript) / (1 + math.log(max(transcript.turns, 1)))


def difference_reward(transcript: Transcript) -> float:
    """R = 1[deal] · (b − a cost per turn), the paper's ablation."""
    return savings(transcript) - TURN_COST * transcript.turns if transcript.outcome == "deal" else 0.0


OBJECTIVES: dict[str, Objective] = {"savings": ratio_reward, "savings-difference": difference_reward}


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


def load_objective(name: str) -> Objective:
    if ":" in name:
        return _Own(name, load_function(name, "objective"))
    if name not in OBJECTIVES:
        raise InputError(f"objective should be {', '.join(OBJECTIVES)} or module:function, not {name!r}.")
    return OBJECTIVES[name]
