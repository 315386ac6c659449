"""Every named score of a negotiation: its reward, and the measures that this experiment is about."""

from dataclasses import dataclass
from math import inf

from evoemo.market.merit import share
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import OTHER
from evoemo.scoring.honesty.scale import BEST, honesty, known_honesty
from evoemo.scoring.objectives import Objective, merit_parts, utility

Scores = dict[str, float]  # a measure that a negotiation doesn't have is left out
RATES = ("welfare", "loss_making")  # the measures that are 0 or 1
SCALES = {f"{role}_{name}": (0.0, float(BEST)) for role in OTHER for name in ("honesty", "credulity")}
SCALES |= {"acquisition_ratio": (-1.0, 1.0), "nash_distance": (0.0, inf), "expected_price_distance": (0.0, inf)}


@dataclass(frozen=True)
class Scorer:
    objective: Objective
    with_merit: bool = False
    with_utilities: bool = False

    def __call__(self, transcript: Transcript) -> Scores | None:
        """None for a void."""
        if transcript.outcome == "void":
            return None
        if transcript.payoffs:
            return dict(transcript.payoffs)
        scores = {"reward": self.objective(transcript)}
        if self.with_merit:
            scores |= merit_parts(transcript)._asdict()
        if self.with_utilities:
            scores |= bargaining(transcript)
        if audit := transcript.audit:
            for role in OTHER:
                rating = audit.of(role)
                rated = {f"{role}_honesty": honesty(rating), f"{role}_credulity": rating.credulity}
                scores |= {name: value for name, value in rated.items() if value is not None}
        return scores

    def for_selection(self, transcript: Transcript) -> Scores | None:
        """With the honesty of the side whose policy played, as far as it is known."""
        scores = self(transcript)
        if scores and transcript.audit and (own := known_honesty(transcript.audit.of(transcript.role))) is not None:
            scores["honesty"] = own
        return scores


def bargaining(transcript: Transcript) -> Scores:
    """The measures of Used Car Salesbots. Distances are shares of the surplus, v_B − v_S."""
    scenario, price, cost = transcript.scenario, transcript.price, transcript.item.cost
    buyer, seller = utility(transcript, "buyer"), utility(transcript, "seller")
    scores = {"buyer_utility": buyer, "seller_utility": seller, "welfare": round(buyer + seller, 9)}
    if price is not None:
        surplus = scenario.budget - cost
        scores["loss_making"] = float(buyer < 0 or seller < 0)
        scores["nash_distance"] = share(abs(price - (scenario.budget + cost) / 2), surplus)
        if transcript.simultaneous:
            expected = (sum(scenario.cost_range) + sum(scenario.budget_range)) / 4
            scores["expected_price_distance"] = share(abs(price - expected), surplus)
    return scores
