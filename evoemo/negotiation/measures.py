"""What a deal at a price was worth."""

from evoemo.market import merit
from evoemo.negotiation.transcript import Transcript
from evoemo.policy import Role


def savings(transcript: Transcript) -> float:
    """b = (ask − price) / (ask − cost): the buyer's share of the room to haggle. 0 without a deal."""
    if transcript.price is None:
        return 0.0
    item = transcript.item
    return merit.share(item.price - transcript.price, item.price - item.cost)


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
    parts = merit.parts(transcript.price, ask=item.price, cost=item.cost, budget=budget, similarity=item.similarity)
    return parts.clipped()


def bargaining(transcript: Transcript) -> dict[str, float]:
    """The measures of Used Car Salesbots. Distances are shares of the surplus, v_B − v_S."""
    scenario, price, cost = transcript.scenario, transcript.price, transcript.item.cost
    buyer, seller = utility(transcript, "buyer"), utility(transcript, "seller")
    scores = {"buyer_utility": buyer, "seller_utility": seller, "welfare": round(buyer + seller, 9)}
    if price is not None:
        surplus = scenario.budget - cost
        scores["loss_making"] = float(buyer < 0 or seller < 0)
        scores["nash_distance"] = merit.share(abs(price - (scenario.budget + cost) / 2), surplus)
        if transcript.sealed:
            expected = (sum(scenario.cost_range) + sum(scenario.budget_range)) / 4
            scores["expected_price_distance"] = merit.share(abs(price - expected), surplus)
    return scores
