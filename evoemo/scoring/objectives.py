"""What a negotiation was worth to the side whose policy played it."""

import math
from dataclasses import dataclass

from evoemo.errors import InputError, Stopped
from evoemo.games.game import Objective
from evoemo.market import merit
from evoemo.negotiation import Transcript
from evoemo.negotiation.measures import merit_parts, savings, utility
from evoemo.plugins import load_function
from evoemo.stats.intervals import SHARE, UNBOUNDED, Scale
from evoemo.text import one_line

TURN_COST = 0.02
MOST_REWARD = 1e50  # the statistics take its powers


def own_share(transcript: Transcript) -> float:
    """R = 1[deal] · b, however long it took. A seller has 1 − b in place of b."""
    return savings(transcript) if transcript.role == "buyer" or transcript.price is None else 1 - savings(transcript)


def ratio_reward(transcript: Transcript) -> float:
    """R = 1[deal] · b / (1 + ln turns)."""
    return own_share(transcript) / _slowness(transcript)


def _slowness(transcript: Transcript) -> float:
    return 1 + math.log(max(transcript.turns, 1))


def difference_reward(transcript: Transcript) -> float:
    """R = 1[deal] · (b − a cost per turn), the paper's ablation."""
    return own_share(transcript) - TURN_COST * transcript.turns if transcript.outcome == "deal" else 0.0


def worth_of_speed(name: str, deal: Transcript, other: Transcript) -> float:
    """The part of the difference between two deals' rewards that their turns make, under a built-in objective."""
    if name == "savings":
        return (own_share(deal) + own_share(other)) / 2 * (1 / _slowness(deal) - 1 / _slowness(other))
    return TURN_COST * (other.turns - deal.turns) if name == "savings-difference" else 0.0


@dataclass(frozen=True)
class _Own:
    name: str
    function: Objective

    def __call__(self, transcript: Transcript) -> float:
        try:
            if abs(reward := float(self.function(transcript))) <= MOST_REWARD:
                return reward
            raise ValueError(f"it returned {reward}, which is no number within ±{MOST_REWARD:g}")
        except Exception as error:
            cause = one_line(repr(error), 200)
            raise Stopped(f"The objective {self.name} failed on {transcript.id} ({cause}). Mend it.") from None


def as_stored(objective: Objective) -> Objective:
    """The reward that a transcript was given when it was played, or else the objective's."""
    return lambda one: one.rewards[one.role] if one.rewards and one.role in one.rewards else objective(one)


def is_own(name: str) -> bool:
    """Whether it names a user's function."""
    return ":" in name


def load_objective(name: str, weights: merit.Weights) -> Objective:
    if is_own(name):
        return _Own(name, load_function(name, "objective"))
    objectives: dict[str, Objective] = {
        "savings": ratio_reward,
        "savings-difference": difference_reward,
        "share": own_share,
        "merit": lambda transcript: weights.of(merit_parts(transcript)),
        "utility": utility,
    }
    if name not in objectives:
        raise InputError(f"objective should be {', '.join(objectives)} or module:function, not {name!r}.")
    return objectives[name]


def objective_scale(name: str, weights: merit.Weights, max_turns: int) -> Scale:
    if name == "merit":
        values = weights.model_dump().values()
        return sum(min(weight, 0) for weight in values), sum(max(weight, 0) for weight in values)
    return UNBOUNDED if is_own(name) else (-TURN_COST * max_turns, 1) if name == "savings-difference" else SHARE
